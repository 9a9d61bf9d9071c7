"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from xagu.cli.terminal import err, printable
from xagu.errors import BadInput
from xagu.maze.formats import BUNDLED, load
from xagu.maze.geometry import Cell, parse_cell
from xagu.maze.model import Maze
from xagu.mission.config import MOST_RACES
from xagu.planning import PLANNERS
from xagu.robot import BUNDLED as ROBOTS
from xagu.robot import FASTEST

MAZE_HELP = f"A maze file, or a bundled maze: {', '.join(BUNDLED)}."


def _races(text: str) -> int:
    if str(text).strip() not in map(str, range(1, MOST_RACES + 1)):
        raise BadInput(
            f"--races takes a number from 1 to {MOST_RACES}, not {text}; to race by a journal's "
            "map, use --race"
        )
    return int(text)


MazeName = Annotated[str, typer.Argument(metavar="MAZE", help=MAZE_HELP)]
PlannerName = Annotated[
    str | None,
    typer.Option(
        "--planner",
        metavar="P",
        help=f"{', '.join(PLANNERS)}, or your FILE.py. Default: backtrack.",
    ),
]
PortName = Annotated[
    str | None,
    typer.Option("--port", metavar="PORT", help="A serial device, a pyserial URL, or auto."),
]
Speed = Annotated[
    float,
    typer.Option(
        min=0.2,
        max=FASTEST,
        metavar="X",
        help="Multiplies the robot's usual speed. Over 1, only in the race; tyres may slide.",
    ),
]
Races = Annotated[
    int,
    typer.Option(parser=_races, metavar="N", help="Race N times, each as much faster as is safe."),
]
Algorithm = Annotated[
    str | None, typer.Option(metavar='"COMMAND"', help="An mms program, instead of a planner.")
]
PROGRAM_HELP = "A learner's program, with the commands of Karel or Reeborg."
MazeSize = Annotated[
    str | None,
    typer.Option(
        "--size", metavar="WxH", help="Such as 4x3. With --goal, it stands in for a maze file."
    ),
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")]
Start = Annotated[str | None, typer.Option(metavar="X,Y", help="The start cell.")]
Goal = Annotated[
    list[str] | None, typer.Option(metavar="X,Y", help="A goal cell. Repeat it for several.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Svg = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write it as SVG.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]
Save = Annotated[
    bool, typer.Option("--save", help="With --sim, save to the profile as a real robot would.")
]
Robot = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE",
        help=f"{', '.join(ROBOTS)}, or your profile. A simulator's default is kit.",
    ),
]
Baud = Annotated[
    int | None,
    typer.Option(min=9600, max=2_000_000, metavar="N", help="Default: the profile's baud rate."),
]
CellSize = Annotated[
    float | None,
    typer.Option(
        "--cell", metavar="MM", help="From post to post. Default: the journal's or profile's."
    ),
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]


def parse_ends(start: str | None, goal: list[str] | None) -> tuple[Cell | None, tuple[Cell, ...]]:
    """Read --start and --goal."""
    start_cell = None if start is None else parse_cell(start, "--start")
    return start_cell, tuple(parse_cell(cell, "--goal") for cell in goal or ())


def load_maze(name: str, start: str | None = None, goal: list[str] | None = None) -> Maze:
    """Load a maze, apply --start and --goal, and print the reader's remarks."""
    return remarked(name, load(name).with_ends(*parse_ends(start, goal)))


def remarked(name: str, maze: Maze) -> Maze:
    """Print what the maze's reader had to assume, and return the maze."""
    for remark in maze.remarks:
        err.print(printable(f"{name}: {remark}."))
    return maze
