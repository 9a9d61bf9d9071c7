"""The commands of Karel and Reeborg's World, for a learner's program that drives the robot.

`xagu run --program FILE` provides them with no import. A file that begins with
`from xagu.karel import *` can also be run as `python FILE`, in the ideal simulator.
"""

import runpy
import sys
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, NoReturn

__all__ = [
    *("move", "turn_left", "turn_right", "turn_around", "at_goal", "done"),
    *("front_is_clear", "left_is_clear", "right_is_clear"),
    *("front_is_blocked", "left_is_blocked", "right_is_blocked"),
    *("wall_in_front", "wall_on_left", "wall_on_right", "WallCollisionError"),
    *("facing_north", "facing_east", "facing_south", "facing_west", "is_facing_north"),
    *("not_facing_north", "not_facing_east", "not_facing_south", "not_facing_west"),
    *("position_here", "paint_corner", "corner_color_is", "run_karel_program", "build_wall"),
    *("put_beeper", "pick_beeper", "beepers_present", "no_beepers_present"),
    *("beepers_in_bag", "no_beepers_in_bag", "put", "take", "object_here"),
    *("think", "pause", "sound", "set_trace_color", "set_trace_style", "no_highlight"),
    *("set_max_nb_steps", "set_max_nb_instructions"),
    *("BLACK", "BLUE", "CYAN", "GRAY", "DARK_GRAY", "LIGHT_GRAY", "GREEN", "MAGENTA"),
    *("ORANGE", "PINK", "RED", "WHITE", "YELLOW", "BLANK"),
]

BLACK, BLUE, CYAN, GREEN, MAGENTA, ORANGE = "black", "blue", "cyan", "green", "magenta", "orange"
PINK, RED, WHITE, YELLOW, BLANK = "pink", "red", "white", "yellow", ""
GRAY, DARK_GRAY, LIGHT_GRAY = "gray", "dark gray", "light gray"
# The letters by which a journal names the colours. Most are those of the mms simulator.
_LETTERS = {
    **{BLACK: "k", BLUE: "b", CYAN: "c", GREEN: "g", MAGENTA: "m", ORANGE: "o", PINK: "p"},
    **{RED: "r", WHITE: "w", YELLOW: "y", GRAY: "a", DARK_GRAY: "A", LIGHT_GRAY: "a"},
    **{"purple": "m", BLANK: ""},
}


class Mistake(Exception):
    """The program asked for something that the robot cannot do. The message is for a pupil."""


class WallCollisionError(Mistake):
    """`move()` was called with a wall in front. The robot has not moved."""


class Reply(NamedTuple):
    """Xagu's answer to a command, with where the robot is afterwards."""

    answer: bool | str | None
    x: int
    y: int
    facing: str
    at_goal: bool


def _no_robot(command: str, argument: str = "") -> Reply:
    raise RuntimeError(
        "xagu.karel works only in a program's own file. Begin the file with "
        "`from xagu.karel import *` and run it with `python FILE`, or use `xagu run --program FILE`"
    )


ask: Callable[..., Reply] = _no_robot  # the program's runner replaces this
colours: dict[tuple[int, int], str] = {}
beepers: Counter[tuple[int, int]] = Counter()  # put down in each cell, less those picked up
built_walls: set[tuple[int, int]] = set()  # the middle of each, in half cells
_WAYS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}


def move() -> None:
    """Drive one cell forward."""
    is_built = built_walls and _side(reply := ask("where"), 0) in built_walls
    if is_built or not (reply := ask("move")).answer:
        raise WallCollisionError(
            f"move() would drive into a wall, so the robot stayed in ({reply.x},{reply.y}), "
            f"facing {reply.facing}. Check front_is_clear() before move()."
        )


def turn_left() -> None:
    """Turn a quarter turn to the left."""
    ask("turn", "left")


def turn_right() -> None:
    """Turn a quarter turn to the right."""
    ask("turn", "right")


def turn_around() -> None:
    """Turn to face the other way."""
    ask("turn", "about")


def at_goal() -> bool:
    """Return True if the robot is in the goal."""
    return ask("where").at_goal


def done() -> NoReturn:
    """End the program."""
    ask("end")
    sys.exit()


def _side(reply: Reply, right_turns: int) -> tuple[int, int]:
    """Return the middle of one side of the robot's cell, in half cells."""
    east, north = _WAYS[reply.facing]
    for _ in range(right_turns):
        east, north = north, -east
    return 2 * reply.x + east, 2 * reply.y + north


def _is_walled(turn: str, right_turns: int) -> bool:
    reply = ask("wall", turn)
    return bool(reply.answer) or _side(reply, right_turns) in built_walls


def build_wall() -> None:
    """Close the side in front of the robot with a wall that exists only for the program."""
    built_walls.add(_side(ask("where"), 0))


def wall_in_front() -> bool:
    """Return True if there is a wall in front of the robot."""
    return _is_walled("none", 0)


def wall_on_left() -> bool:
    """Return True if there is a wall on the robot's left."""
    return _is_walled("left", 3)


def wall_on_right() -> bool:
    """Return True if there is a wall on the robot's right."""
    return _is_walled("right", 1)


def front_is_clear() -> bool:
    """Return True if the robot can move forward."""
    return not wall_in_front()


def left_is_clear() -> bool:
    """Return True if there is no wall on the robot's left."""
    return not wall_on_left()


def right_is_clear() -> bool:
    """Return True if there is no wall on the robot's right."""
    return not wall_on_right()


def _facing(way: str, *, wanted: bool = True) -> Callable[[], bool]:
    def facing() -> bool:
        return (ask("where").facing == way) is wanted

    facing.__name__ = facing.__qualname__ = f"{'not_' * (not wanted)}facing_{way}"
    facing.__doc__ = f"Return True if the robot is{' not' * (not wanted)} facing {way}."
    return facing


facing_north, facing_east, facing_south, facing_west = map(_facing, _WAYS)
not_facing_north, not_facing_east, not_facing_south, not_facing_west = (
    _facing(way, wanted=False) for way in _WAYS
)
front_is_blocked, left_is_blocked, right_is_blocked = wall_in_front, wall_on_left, wall_on_right
is_facing_north = facing_north


def position_here() -> tuple[int, int]:
    """Return the robot's cell as (x, y), counted from (0, 0) at the bottom left."""
    reply = ask("where")
    return reply.x, reply.y


def paint_corner(color: str) -> None:
    """Colour the robot's cell on the screen, as in `paint_corner("red")`."""
    name = colours[position_here()] = _colour(color)
    ask("color", _LETTERS[name])


def corner_color_is(color: str) -> bool:
    """Return True if the robot's cell has been painted with this colour."""
    return colours.get(position_here(), BLANK) == _colour(color)


def _colour(color: str | None) -> str:
    name = str(color or BLANK).lower().replace("grey", GRAY).replace("transparent", BLANK)
    if name not in _LETTERS:
        raise Mistake(f"There is no colour {color!r}. Choose from {', '.join(_LETTERS)[:-2]}.")
    return name


def beepers_present() -> bool:
    """Return True if the robot's cell has a beeper. The goal has one from the start."""
    return beepers[position_here()] + at_goal() > 0


def no_beepers_present() -> bool:
    """Return True if the robot's cell has no beeper."""
    return not beepers_present()


def put_beeper() -> None:
    """Mark the robot's cell with a beeper. The robot never runs out of them."""
    _add_beepers(1)


def pick_beeper() -> None:
    """Take a beeper from the robot's cell."""
    if not beepers_present():
        raise Mistake("There is no beeper to pick up. Check beepers_present() first.")
    _add_beepers(-1)


def _add_beepers(count: int) -> None:
    beepers[cell := position_here()] += count
    ask("text", str(beepers[cell]) if beepers[cell] > 0 else "")


def beepers_in_bag() -> bool:
    """Return True, as the robot never runs out of beepers."""
    return True


def no_beepers_in_bag() -> bool:
    """Return False, as the robot never runs out of beepers."""
    return False


def put(name: str = "") -> None:
    """Put down a beeper, which stands for each of Reeborg's objects."""
    put_beeper()


def take(name: str = "") -> None:
    """Pick up a beeper, which stands for each of Reeborg's objects."""
    pick_beeper()


def object_here(name: str = "token") -> list[str]:
    """Return a list of the object's name if the robot's cell has a beeper, or else an empty one."""
    return [name] * beepers_present()


def run_karel_program(world_file: str = "") -> None:
    """Call the program's `main()`, as Karel does. The maze is Xagu's, whatever world is named."""
    if not (main := getattr(sys.modules["__main__"], "main", None)):
        raise Mistake("run_karel_program() needs a function called main.")
    main()


def think(setting: object = None) -> None:
    """Do nothing. In Reeborg's World, this controls the animation."""


pause = sound = set_trace_color = set_trace_style = no_highlight = think
set_max_nb_steps = set_max_nb_instructions = think


def _run_importer() -> None:
    """If `python FILE` is importing this module, hand FILE over to `xagu run`, and exit."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    if frame.f_globals.get("__name__") == "__main__" and "__file__" in frame.f_globals:
        sys.argv[1:1] = "run", "--program", frame.f_globals["__file__"]
        runpy.run_module("xagu", run_name="__main__")


_run_importer()
