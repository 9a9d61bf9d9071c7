"""The options of `xagu run` as Python keywords, for the API and the pytest marker."""

import math
import operator
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from difflib import get_close_matches
from functools import partial
from numbers import Real
from os import PathLike
from pathlib import Path
from textwrap import dedent
from typing import Any, Literal, TypedDict

from xagu.errors import BadCode, BadInput, RobotFault
from xagu.maze.formats import BUNDLED as MAZES
from xagu.maze.formats import load, parse
from xagu.maze.geometry import Cell, Size, parse_cell, parse_size
from xagu.maze.model import Maze
from xagu.robot import FASTEST
from xagu.robot.profile import Profile
from xagu.session.request import RunRequest
from xagu.session.simulation import Sim
from xagu.session.target import Target

MazeLike = Maze | str | Path | list[list[int]]
CellLike = tuple[int, int] | str


class Options(TypedDict, total=False):
    """The keywords that `connect` and `run` share. None stands for the default."""

    robot: str | Path | None
    size: tuple[int, int] | int | str | None
    start: CellLike | None
    goal: CellLike | Iterable[CellLike] | None
    cell_mm: float | None
    speed: float | None
    journal: str | Path | None
    resume: str | Path | None
    save_map: str | Path | None
    force: bool
    baud: int | None
    seed: int | None
    world: Literal["nominal", "cardboard", "handmade"] | None
    built_as: str | Path | None
    miswire: str | None
    latency_ms: int | None
    faults: str | Iterable[str] | None
    image: str | Path | None
    radio: str | None


def load_maze(maze: MazeLike) -> Maze:
    """Return a `Maze` from a file, a bundled name, the text of a maze, or rows of 0 and 1."""
    if isinstance(maze, Maze):
        return maze
    if isinstance(maze, list):
        return parse(str(maze).encode())
    if isinstance(maze, str) and "\n" in maze:
        first, _, rest = maze.partition("\n")
        # A line that follows the opening quotes lacks the indentation of the others.
        text = dedent(maze) if maze[0].isspace() else f"{first}\n{dedent(rest)}"
        return parse(text.encode())
    return load(_path("maze", maze))


def request_for(
    where: str, maze: MazeLike | None, options: Mapping[str, Any], allowed: Collection[str]
) -> RunRequest:
    """Build the request for a call's arguments. `allowed` are the keywords of that call."""
    if not isinstance(where, str) or where in MAZES:
        raise BadInput('the first argument is "ideal", "physics", "avr" or the name of a port')
    if (meant := get_close_matches(where.lower(), [*Sim], 1, 0.8)) and meant != [where]:
        raise BadInput(f'there is no simulator "{where}"; did you mean "{meant[0]}"?')
    require_known(options, allowed)
    given = {name: _READERS[name](name, v) for name, v in options.items() if v is not None}
    target = Target.named(where, given.pop("world", "nominal"))
    line = {part.name: given.pop(part.name) for part in fields(Target) if part.name in given}
    simulated = [name for name in line if line[name] and name not in ("baud", "seed")]
    if target.port is not None and simulated:
        raise BadInput(f"{simulated[0]}= is for a simulator, and {where} is a port")
    if "race" in given and "resume" in given:
        raise BadInput("give race= or resume=, not both")
    given["explore"] = "race" not in given
    given["map_file"] = given.pop("race", None) or given.pop("resume", None)
    # A file stays a name, by which the messages and the journal call the maze.
    is_name = isinstance(maze, str | Path) and "\n" not in str(maze)
    named: Any = maze if maze is None or is_name else load_maze(maze)
    return RunRequest(replace(target, **line), named, **given)


def require_known(keywords: Iterable[str], allowed: Collection[str]) -> None:
    """Refuse a keyword that is not allowed, and suggest the one that was meant."""
    for keyword in keywords:
        if keyword not in allowed:
            near = get_close_matches(_RENAMED.get(keyword, keyword), allowed, 1, 0.8)
            advice = f"write {near[0]}=" if near else f"choose from {', '.join(allowed)}"
            raise BadInput(f"there is no keyword {keyword!r}; {advice}")


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Make the errors that are raised in the block name keywords, and not flags."""
    try:
        yield
    except (BadInput, RobotFault) as error:
        if not isinstance(error, BadCode):  # whose words are the user's own
            error.args = (in_keywords(str(error)),)
        raise


def in_keywords(message: str) -> str:
    """Turn each flag in a message into its keyword, unless the advice is about a command."""

    def keyword(found: re.Match[str]) -> str:
        flag, value = found["flag"], (found["value"] or "").strip()
        if not flag:
            return "maze=" if found[0] == "a MAZE" else found[0]
        name = _RENAMED.get(flag, flag.replace("-", "_"))
        if name in ("force", "find_exit", "past_goal"):
            return f"{name}=True"
        if name not in (*_READERS, "where", "algorithm", "program"):
            return found[0]
        return f"{name}={_VALUES.get(value, value and repr(value))}"

    return _FLAG.sub(keyword, message)


_RENAMED = {
    "cell": "cell_mm",
    "latency": "latency_ms",
    "fault": "faults",
    "hex": "image",
    "port": "where",
    "sim": "where",
}
_VALUES = {"WxH": "(W, H)", "X,Y": "(X, Y)"}
_FLAG = re.compile(
    r"`xagu [^;]*|a MAZE|(?<![^\s(])--(?P<flag>[a-z][a-z-]*)(?![./\\]?\w)"
    r"(?P<value> (?:WxH|X,Y|avr|physics|backtrack|flood))?"
)


def _cell(name: str, value: Any) -> Cell:
    try:
        if isinstance(value, str):
            return parse_cell(value, f"{name}=")
        return Cell(*map(operator.index, value))
    except TypeError:
        raise BadInput(f"{name}= takes a cell, such as (0, 3), not {value!r}") from None


def _cells(name: str, value: Any) -> tuple[Cell, ...]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    is_one = any(isinstance(item, Real) for item in items)
    return (_cell(name, value),) if is_one else tuple(_cell(name, item) for item in items)


def _size(name: str, value: Any) -> Size:
    try:
        if isinstance(value, str | int):
            return parse_size(str(value))
        return Size(*map(operator.index, value)).checked()
    except TypeError:
        raise BadInput(f'{name}= takes a size, such as (6, 4) or "6x4", not {value!r}') from None


def _whole(name: str, value: Any) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise BadInput(f"{name}= takes a whole number, not {value!r}") from None


def _number(name: str, value: Any, least: float = -math.inf, most: float = math.inf) -> float:
    if not (isinstance(value, Real) and least <= float(value) <= most):
        limits = f" from {least:.10g} to {most:.10g}" * (most < math.inf)
        raise BadInput(f"{name}= takes a number{limits}, not {value!r}")
    return float(value)


def _path(name: str, value: Any) -> Path:
    if not isinstance(value, str | PathLike):
        raise BadInput(f"{name}= takes a name or a path, not {value!r:.60}")
    return Path(value)


def _name(name: str, value: Any) -> str:
    return value if isinstance(value, str) else str(_path(name, value))


def _names(name: str, value: Any) -> tuple[str, ...]:
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(_name(name, item) for item in (value if several else [value]))


_READERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("world", "built_as", "miswire", "radio"), _name),
    **dict.fromkeys(("journal", "resume", "race", "save_map", "image"), _path),
    **dict.fromkeys(("force", "find_exit"), lambda name, value: bool(value)),
    **dict.fromkeys(("seed", "races"), _whole),
    "robot": lambda name, value: value if isinstance(value, Profile) else _name(name, value),
    "planner": lambda name, value: value,
    "size": _size,
    "start": _cell,
    "goal": _cells,
    "faults": _names,
    "cell_mm": _number,
    "speed": partial(_number, least=0.2, most=FASTEST),
    "baud": lambda name, value: round(_number(name, value, 9600, 2_000_000)),
    "latency_ms": lambda name, value: round(_number(name, value, 0, 2000)),
}
