"""What the editor and the lesson ask for."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from xagu.errors import BadInput
from xagu.files import write_atomically
from xagu.maze.check import problems
from xagu.maze.formats import SUFFIXES, Format, dump, load, matrix, parse
from xagu.maze.generate import generate
from xagu.maze.model import Maze
from xagu.maze.routes import shortest_route
from xagu.planning import PLANNERS
from xagu.planning.paper import solve, tries
from xagu.session.planners import ENDINGS
from xagu.session.robots import robot_named
from xagu.views.results import count
from xagu.views.sheet import Sheet
from xagu.web.folder import Folder
from xagu.web.forms import Draft, Named, NewMaze, Printing, SavedMaze


class Exists(BadInput):
    """The page may ask whether to replace it."""


def opened(folder: Folder, form: Named) -> dict[str, Any]:
    maze = load(folder.maze(form.name))
    return {"draft": Draft.of(maze).model_dump(), "remarks": maze.remarks}


def new(folder: Folder, form: NewMaze) -> dict[str, Any]:
    maze = generate(form.kind, form.size, form.seed, drivable=form.drivable)
    return {"draft": Draft.of(maze).model_dump(), "remarks": []}


def checked(folder: Folder, draft: Draft) -> list[str]:
    maze = draft.maze()
    route = shortest_route(maze.walls, maze.start, maze.goal)
    found = [f"Problem: {problem}." for problem in problems(maze)]
    return (
        [f"A robot's shortest route is {count(len(route) - 1, 'move')}.", *found]
        if route
        else found
    )


def save(folder: Folder, form: SavedMaze) -> str:
    """Returns the file's name."""
    maze, name = form.draft.maze(), form.name.strip()
    suffixes = [".txt", ".maze"] if maze.obstacles is None else [".csv", ".txt"]
    has_type = Path(name).suffix[1:].isalpha()  # "week 1.5" has none
    path = folder.path(name + suffixes[0] * bool(name and not has_type), suffixes)
    if path.name.lower().endswith(ENDINGS):
        raise BadInput(f"{path} is a planner's name; give the maze another")
    data = dump(maze, Format.DRAWING) if maze.obstacles is None else _matrix_file(maze)
    if path.exists() and not form.replace:
        raise Exists(f"{path} already exists")
    write_atomically(path, data, overwrite=form.replace, suffixes=SUFFIXES)
    return path.as_posix()


def _matrix_file(maze: Maze) -> bytes:
    """Plain numbers, if those say it all."""
    assert maze.obstacles is not None
    for marks_start in (False, True):
        data = "".join(f"{line}\n" for line in matrix.write(maze, marks_start=marks_start)).encode()
        with suppress(BadInput):
            if parse(data) == maze:
                return data
    raise BadInput(
        "a matrix's file cannot hold this; give the start and the goal free cells of their own"
    )


def sheet(folder: Folder, form: Printing) -> bytes:
    robot = robot_named(folder.robot(form.robot))
    return Sheet(Path(form.name).stem[:60], form.draft.maze(), robot, form.paper).pdf()


def lesson(folder: Folder, draft: Draft) -> dict[str, Any]:
    maze = draft.maze()
    if maze.obstacles is None:
        raise BadInput(
            "the lesson needs a 0/1 matrix, and this is a maze of walls; paint one under Maze"
        )
    backtracker, follower = (solve(maze, PLANNERS[name]) for name in ("backtrack", "right-hand"))
    return {
        "tries": [[*cell, *rest] for cell, *rest in tries(maze, backtracker.trail)],
        "route": backtracker.route,
        "follower": asdict(follower),
    }
