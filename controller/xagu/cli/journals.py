"""Starting the journal of a run."""

from datetime import datetime
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from xagu.errors import BadInput
from xagu.maze.formats import Format, dump
from xagu.maze.model import Maze
from xagu.mission.journal import Header
from xagu.mission.run import Orders


def new_journal_path() -> Path:
    folder = user_data_path("xagu") / "journals"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write to {folder}: {error.strerror}; give --journal") from error
    stem = datetime.now().strftime("%Y%m%d-%H%M%S")
    paths = (folder / f"{stem}{f'-{n}' if n else ''}.jsonl" for n in count())
    return next(path for path in paths if not path.exists())


def header_for(
    orders: Orders,
    name: str,
    planner: str,
    seed: int,
    port: str | None,
    sim: str | None,
    maze: Maze,
) -> Header:
    _, start, goal = orders.course
    form = Format.DRAWING if maze.obstacles is None else Format.MATRIX
    return Header(
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        name=name,
        planner=planner,
        port=port,
        sim=sim,
        seed=seed,
        robot=orders.profile,
        facing=start.heading.name.lower(),
        map=dump(Maze(orders.known, start, goal), Format.DRAWING).decode().splitlines(),
        maze=dump(maze, form).decode().splitlines() if sim else None,
    )
