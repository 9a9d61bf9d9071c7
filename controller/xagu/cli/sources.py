"""Where a run's maze, and any map to start with, come from."""

from pathlib import Path
from typing import NamedTuple

from xagu.cli import options as opt
from xagu.cli.planners import DEFAULT_PLANNER
from xagu.errors import BadInput
from xagu.files import read_bytes
from xagu.maze.formats import load
from xagu.maze.generate import Kind, generate
from xagu.maze.model import Maze
from xagu.mission import journal
from xagu.planning import PLANNERS
from xagu.robot.profile import Profile

DEFAULT_MAZE = "classroom"


class Saved(NamedTuple):
    """A journal, or a map in any maze format."""

    name: str
    mapped: Maze
    true_maze: Maze | None
    header: journal.Header | None


def load_saved(path: Path) -> Saved:
    is_journal = path.suffix.lower() == ".jsonl" or (
        path.is_file() and b'"event"' in read_bytes(path, journal.MAX_FILE_BYTES)[:40]
    )
    if not is_journal:
        return Saved(path.name, load(path), load(path), None)
    recording = journal.read_journal(path)
    return Saved(recording.header.name, recording.mapped, recording.true_maze, recording.header)


def choose_robot(name: str | None, cell_mm: float | None, saved: Saved | None) -> Profile:
    if saved and saved.header and not name:
        return opt.fit_cells(saved.header.robot, cell_mm)
    return opt.load_robot(name, cell_mm)


def choose_planner(name: str | None, saved: Saved | None) -> str:
    earlier = saved.header.planner if saved and saved.header else ""
    # A journal may be anyone's, so it never names code to run.
    return name or (earlier if earlier in PLANNERS else DEFAULT_PLANNER)


def choose_maze(
    name: str | None, size: str | None, saved: Saved | None, seed: int, *, on_port: bool
) -> tuple[str, Maze]:
    if name is not None:
        title, maze = Path(name).name, load(name)
    elif saved:
        if not (on_port or saved.true_maze):
            raise BadInput("that journal is of a run on a port; give --port, or a MAZE to simulate")
        title, maze = saved.name, saved.true_maze or saved.mapped
    elif size is not None:
        title, maze = size, Maze(generate(Kind.LOOPS, opt.parse_size(size), seed).walls)
    elif on_port:
        raise BadInput("say what the robot stands in: give a MAZE, or --size WxH and --goal X,Y")
    else:
        title, maze = DEFAULT_MAZE, load(DEFAULT_MAZE)
    if size is not None and opt.parse_size(size) != maze.size:
        raise BadInput(f"--size is {size} but {title} is {maze.size}; give one or the other")
    if saved and saved.mapped.size != maze.size:
        raise BadInput(f"the saved map is {saved.mapped.size} but {title} is {maze.size}")
    return title, maze
