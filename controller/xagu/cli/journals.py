"""Starting the journal of a run."""

from datetime import datetime
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from xagu.errors import BadInput
from xagu.maze.formats import Format, dump
from xagu.maze.model import Maze
from xagu.mission.journal import Header
from xagu.robot.profile import Profile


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
    profile: Profile,
    first_map: Maze,
    name: str,
    planner: str,
    seed: int,
    port: str | None,
    sim: str | None,
    maze: Maze,
) -> Header:
    form = Format.DRAWING if maze.obstacles is None else Format.MATRIX
    return Header(
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
        name=name,
        planner=planner,
        port=port,
        sim=sim,
        seed=seed,
        robot=profile,
        facing=maze.start.heading.name.lower(),
        map=dump(first_map, Format.DRAWING).decode().splitlines(),
        maze=dump(maze, form).decode().splitlines() if sim else None,
    )
