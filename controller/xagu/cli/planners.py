"""Finding a planner by name, and keeping a user's own from driving the robot astray."""

import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path

from xagu.errors import BadInput
from xagu.maze.geometry import Cell, Pose
from xagu.maze.model import Course
from xagu.maze.walls import Walls
from xagu.planning import PLANNERS
from xagu.planning.planner import GaveUp, Outcome, Planner, most_moves

DEFAULT_PLANNER = "backtrack"


@cache
def planner_named(name: str | None) -> type[Planner]:
    name = name or DEFAULT_PLANNER
    if name in PLANNERS:
        return PLANNERS[name]
    file, _, class_name = name.rpartition(":")
    if not file:
        raise BadInput(
            f"there is no planner {name!r}; choose from {', '.join(PLANNERS)} or FILE.py:Name"
        )
    if not Path(file).is_file():
        raise BadInput(f"there is no file {file}")
    sys.path.append(str(Path(file).resolve().parent))  # for the modules beside it
    with _blamed_on(file):
        found = runpy.run_path(file).get(class_name)
    if not (isinstance(found, type) and issubclass(found, Planner)):
        raise BadInput(f"{file} has no subclass of xagu.api.Planner called {class_name}")
    return _guarded(found, file)


@contextmanager
def _blamed_on(file: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):  # its prints must not spoil --json
            yield
    except GaveUp:
        raise
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        where = f"{file}, line {lines[-1]}" if lines else file
        raise BadInput(f"{where}: {type(error).__name__}: {error}") from error


def _guarded(theirs: type[Planner], file: str) -> type[Planner]:
    class Guarded(Planner):
        def __init__(self, course: Course, known: Walls) -> None:
            super().__init__(course, known)
            self._moves = 0
            with _blamed_on(file):
                self._planner = theirs(course, known)

        def toward_goal(self, pose: Pose) -> list[Cell]:
            return self._checked(self._planner.toward_goal, pose, may_end=False)

        def toward_home(self, pose: Pose) -> list[Cell]:
            return self._checked(
                self._planner.toward_home, pose, may_end=pose.cell == self.course.start.cell
            )

        @property
        def stack(self) -> Sequence[Cell]:
            return self._planner.stack

        def _checked(
            self, ask: Callable[[Pose], list[Cell]], pose: Pose, *, may_end: bool
        ) -> list[Cell]:
            with _blamed_on(file):
                cells = [Cell(*cell) for cell in ask(pose)]
            if not cells and not may_end:
                raise BadInput(f"{file}: the planner gave no cell to enter from {pose.cell}")
            for cell, following in zip([pose.cell, *cells], cells, strict=False):
                if following not in self.known.exits(cell):
                    raise BadInput(
                        f"{file}: no passage is known to be open from {cell} to {following}"
                    )
            self._moves += len(cells)
            if self._moves > most_moves(self.course):
                raise GaveUp(Outcome.LOOPED)
            return cells

    return Guarded
