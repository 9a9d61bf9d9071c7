"""Xagu from Python: move a robot, solve mazes, and run whole missions."""

import math
import sys
import time
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, Self, Unpack

from xagu.device.raw_moves import SETTLE_S
from xagu.errors import BadCode, BadInput, Interrupted, RobotFault
from xagu.maze.geometry import Cell, Heading, Pose, Turn
from xagu.maze.model import Course, Maze
from xagu.maze.scene import Drawable, Scene
from xagu.maze.walls import Wall, Walls
from xagu.mission import guard
from xagu.mission.debugging import read_line
from xagu.mission.events import Event, Printed
from xagu.mission.mouse import Mouse
from xagu.mission.result import Result
from xagu.mms.program import mms_program
from xagu.planning.offline import Solution
from xagu.planning.planner import GaveUp, Outcome, Planner, most_moves
from xagu.programs.learner import learners_program
from xagu.session import planners
from xagu.session.mocked import MOCKED
from xagu.session.options import (
    MazeLike,
    Options,
    in_keywords,
    load_maze,
    naming_keywords,
    request_for,
)
from xagu.session.request import RunRequest
from xagu.session.stepping import Connection

__all__ = [
    "BadInput",
    "Cell",
    "Course",
    "GaveUp",
    "Heading",
    "Maze",
    "Outcome",
    "Planner",
    "Pose",
    "Result",
    "Robot",
    "RobotFault",
    "Solution",
    "Wall",
    "Walls",
    "connect",
    "load_maze",
    "run",
    "solve",
]

_SIDES = {"front": Turn.NONE, "right": Turn.RIGHT, "back": Turn.ABOUT, "left": Turn.LEFT}
_TURNS = {"right": Turn.RIGHT, "about": Turn.ABOUT, "left": Turn.LEFT}
_OPTIONS = tuple(Options.__annotations__)
_BUSY_QUESTIONS_PER_S = 1000  # more than a program asks that waits for keys, or draws a window
_open: "weakref.WeakSet[Connection]" = weakref.WeakSet()


class Robot(Drawable):
    """A connected robot that a program drives one step at a time. `connect` makes it.

    Each call returns with the robot at rest in the centre of a cell, or raises `RobotFault`. The
    attribute `course` holds the maze's size, start and goal, and `journal` is a path or None.
    """

    def __init__(self, connection: Connection, course: Course) -> None:
        self.course, self.journal = course, connection.journal
        self._connection, self._mouse = connection, connection.mouse
        weakref.finalize(self, connection.close)  # which also runs when Python exits
        self._visited, self._steps_on_old_ground = {self.cell}, 0
        self._questions, self._asking_since_s = 0, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the motors, finish the journal and free the port. The map and trail remain."""
        with naming_keywords():
            self._connection.close()

    @property
    def closed(self) -> bool:
        """True if the robot can no longer be driven or measured."""
        return self._connection.closed_by is not None

    @property
    def cell(self) -> Cell:
        """The cell in which the robot stands."""
        return self._mouse.pose.cell

    @property
    def heading(self) -> Heading:
        """The way that the robot faces."""
        return self._mouse.pose.heading

    @property
    def at_goal(self) -> bool:
        """True if the robot stands in a goal cell."""
        return self.cell in self.course.goal

    @property
    def trail(self) -> list[Cell]:
        """Every cell that the robot has entered, in order, from the start."""
        return list(self._mouse.trail)

    @property
    def known(self) -> Walls:
        """A copy of the robot's map, in which each wall is open, closed or unknown."""
        return self._mouse.map.known.copy()

    def scene(self) -> Scene:
        """Return the picture that the robot prints as: its map, its trail and its pose."""
        caption = f"cell: {self.cell}, heading: {self.heading}" + ", closed" * self.closed
        marked = Scene(self.known, self.course.start.cell, self.course.goal, trail=self.trail)
        return marked._replace(robot=self._mouse.pose, caption=caption)

    def wall(self, side: Literal["front", "left", "right", "back"] = "front") -> bool:
        """Return True if there is a wall on that `side` of the robot.

        If the robot has not seen that side yet, it turns to look, and turns back.
        """
        heading = self.heading
        wall = self.cell, heading.turned(_choice(_SIDES, side))
        self._connection.require_open()
        self._count_question()
        if self._mouse.map.needs_a_look(wall):
            with self._driven() as mouse:
                mouse.look_around()
                mouse.face(heading)
        return self._mouse.map.known[wall] is not Wall.OPEN

    def turn(self, way: Literal["left", "right", "about"]) -> None:
        """Turn on the spot: a quarter turn "left" or "right", or a half turn "about"."""
        heading = self.heading.turned(_choice(_TURNS, way))
        with self._driven() as mouse:
            mouse.face(heading)
        self._count_step()

    def move(self, cells: int = 1) -> int:
        """Drive up to `cells` straight ahead, stopping at a wall. Return how many were driven."""
        if cells < 0:
            raise BadInput('the robot cannot move backwards; call robot.turn("about") first')
        steps, before = range(cells), len(self._mouse.trail)
        if self.wall():
            return 0
        with self._driven() as mouse:
            for _ in steps:
                if self.wall() or not mouse.follow([self.cell.step(self.heading)]):
                    break
        self._count_step()
        return len(mouse.trail) - before

    def ranges_mm(self) -> dict[str, float | None]:
        """Measure each sensor's range along its beam, by name. None means that it sees nothing."""
        with self._measured() as mouse:
            ranges = mouse.ranges_mm()
        return {name: None if math.isnan(mm) else round(mm, 1) for name, mm in ranges.items()}

    def battery_volts(self) -> float | None:
        """Measure the battery's voltage. Return None if the robot cannot measure it."""
        device = self._connection.device
        with self._measured() as mouse:
            stale = len(device.readings)
            while len(device.readings) == stale:
                mouse.idle()
        return device.state.battery_mv / 1000 or None

    @contextmanager
    def _driven(self) -> Iterator[Mouse]:
        """Yield the mouse for a motion, and wait until that has ended."""
        self._questions = 0
        with naming_keywords(), self._connection.in_use(moving=True):
            yield self._mouse
            self._mouse.rest()

    @contextmanager
    def _measured(self) -> Iterator[Mouse]:
        """Wait until reports from before a pause have arrived, and each sensor has had a turn."""
        device, self._questions = self._connection.device, 0
        with naming_keywords(), self._connection.in_use(moving=False):
            until_s = device.now_s + device.link.round_trip_s + SETTLE_S
            while device.now_s < until_s:
                self._mouse.idle()
            yield self._mouse

    def _count_question(self) -> None:
        """End a loop that does nothing but ask about walls, as no answer can change."""
        now_s = time.monotonic()
        asking_s = now_s - self._asking_since_s
        if not self._questions or self._questions < _BUSY_QUESTIONS_PER_S * (asking_s - 1):
            self._questions, self._asking_since_s, asking_s = 0, now_s, 0
        self._questions += 1
        if asking_s > guard.HANG_S:
            self._questions = 0
            raise BadCode(
                f"the program has asked about the walls of {self.cell} for {guard.HANG_S:.0f} s "
                "and the robot has not moved; each pass of the loop must call robot.turn(), or "
                "robot.move() where there is no wall"
            )

    def _count_step(self) -> None:
        """Warn of a robot that finds no new cell. It is no error, as a patrol does the same."""
        self._steps_on_old_ground = (self._steps_on_old_ground + 1) * (self.cell in self._visited)
        self._visited.add(self.cell)
        if self._steps_on_old_ground == most_moves(self.course):
            warnings.warn(
                f"the robot has made {self._steps_on_old_ground} moves and turns without reaching "
                "a new cell, so the program may be going in circles; Ctrl-C stops it",
                stacklevel=3,
            )


def connect(where: str, maze: MazeLike | None = None, **options: Unpack[Options]) -> Robot:
    """Connect to a robot that stands in its start cell, to drive it step by step.

    The motors stop when the `Robot` is closed: by `close()`, at the end of a `with` block, when it
    is discarded, when Python exits, or when its port is connected to again.

    Args:
        where: A simulator ("ideal", "physics" or "avr"), or a port.
        maze: A `Maze`, a maze file, a bundled maze's name, or the text of a maze. A real port needs
            it, or `size` and `goal`. A simulator's default is "classroom".
        robot: A profile's file or a bundled robot's name. A real port needs it. A simulator's
            default is "kit".
        size, start, goal: Such as `(4, 3)` or `"4x3"`, `(0, 0)`, and `(3, 2)` or a list of cells.
        cell_mm: The size of a cell, from post to post.
        speed: Multiplies the robot's usual speed. It is from 0.2 to 1, or to 1.5 for a race.
        journal, save_map, force: Files for the record of the run and for the map, and whether they
            may be replaced. A real port always gets a journal, by default in Xagu's data folder.
        resume: A journal or a map, whose walls the robot knows from the start.
        baud: The line's rate, if it is not the profile's.
        world: How closely a simulated robot and maze match their plans.
        seed: Seeds the simulator. The same seed gives the same result.
        built_as, miswire, latency_ms, faults, image, radio: As the simulators' options.

    Raises:
        BadInput: A file or an argument is wrong.
        RobotFault: The robot or its link failed.
    """
    with naming_keywords():
        request = request_for(where, maze, options, _OPTIONS)
        if request.speed > 1:
            raise BadInput("only a race is faster than usual, so speed= is at most 1 for connect")
        connection = Connection(_claimed(request))
    _open.add(connection)
    if where in MOCKED:
        MOCKED[where].ending.callback(connection.close)
    return Robot(connection, request.chosen_maze.course)


def run(
    where: str,
    maze: MazeLike | None = None,
    *,
    planner: str | Path | type[Planner] | None = None,
    program: str | Path | None = None,
    algorithm: str | None = None,
    past_goal: bool = False,
    races: int = 1,
    race: str | Path | None = None,
    find_exit: bool = False,
    **options: Unpack[Options],
) -> Result:
    """Explore a maze, come home and race, and return the `Result`.

    A fault during the run is not raised: it is in the result, with the map so far.

    Args:
        where, maze, options: As for `connect`. `seed` also seeds `random` and NumPy for a planner.
        planner: A subclass of `Planner`, a bundled planner's name, or "FILE.py". The default is
            "backtrack".
        program: A file that uses the commands of `xagu.karel`, in place of a planner.
        algorithm: The command of an mms program, in place of a planner.
        past_goal: Let a program drive on from the goal, until it ends.
        races: How many times to race. Each race is as much faster as is safe.
        race: A journal or a map. The robot skips the search, and races by its walls.
        find_exit: Tell the robot nothing of the maze, and take its exit for the goal. A real port
            then takes no `maze`, and a simulator's default is a generated maze with an exit.

    Raises:
        BadInput: A file, an argument or the planner's code is wrong.
    """
    own = {"planner": planner, "races": races, "race": race, "find_exit": find_exit}
    with naming_keywords():
        allowed = *own, "program", "algorithm", "past_goal", *_OPTIONS
        request = request_for(where, maze, own | dict(options), allowed)
        if program and algorithm is not None:
            raise BadInput("give program= or algorithm=, not both")
        if program:
            steering = learners_program(Path(program), ask=read_line, past_goal=past_goal)
            request = replace(request, program=steering)
        elif algorithm is not None:
            log = partial(print, file=sys.stderr)
            request = replace(request, program=mms_program(algorithm, log, past_goal=past_goal))
        (result, _), journal = _claimed(request).execute(lambda port: nullcontext(_print))
    if isinstance(result.failure, Interrupted):
        raise KeyboardInterrupt
    if result.failure:
        result.failure.args = (in_keywords(str(result.failure)),)
    result.goal = result.found_maze.marked_goal if find_exit else request.chosen_maze.goal
    result.journal = journal
    return result


def solve(
    maze: MazeLike, planner: str | Path | type[Planner] = "backtrack", *, seed: int = 0
) -> Solution:
    """Solve a maze with no robot, and return the outcome, the trail and the route.

    Args:
        maze: A `Maze`, a maze file, a bundled maze's name, or the text of a maze.
        planner: A subclass of `Planner`, a bundled planner's name, or "FILE.py".
        seed: Seeds `random` and NumPy for the planner.

    Raises:
        BadInput: The maze or the planner's code is wrong.
    """
    named = str(planner) if isinstance(planner, Path) else planner
    return planners.solve(load_maze(maze), named, seed)


def _claimed(request: RunRequest) -> RunRequest:
    """Close each robot that holds the request's port or journal, as when a cell is run again."""
    _ = request.profile, request.first_map  # a request that is refused closes nothing
    for connection in list(_open):
        if connection.is_in_the_way_of(request):
            connection.close("another connection took its place")
    if (port := request.target.port) in MOCKED and not request.journal:
        return replace(request, journal=MOCKED[port].next_journal())
    return request


def _print(seconds: float, event: Event) -> None:
    if isinstance(event, Printed):
        print(event.text)


def _choice(options: dict[str, Turn], word: str) -> Turn:
    if word not in options:
        raise BadInput(f"expected one of {', '.join(options)}, not {word!r}")
    return options[word]
