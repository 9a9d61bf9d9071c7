"""Loading planners by name, from those bundled or from a user's file."""

import random
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from xagu.errors import BadCode, BadInput
from xagu.files import quoted
from xagu.maze.model import Maze
from xagu.mission.guard import call_blaming, file_of, guarded, require_methods
from xagu.planning import PLANNERS, offline
from xagu.planning.planner import GaveUp, Planner
from xagu.session.entries import ENDINGS, Kind, kind_of

DEFAULT_PLANNER = "backtrack"
RUN_NAME = "<planner>"


def planner_named(name: str | type[Planner] | None) -> type[Planner]:
    """Return the class of a bundled planner, of FILE.py or of FILE.py:Name.

    A file is run afresh each time, so that one run leaves nothing for the next.
    """
    name = name or DEFAULT_PLANNER
    if isinstance(name, type) and issubclass(name, Planner):
        require_methods(name, file_of(name))
        return name
    if not isinstance(name, str | Path):
        raise BadInput(f"a planner is a subclass of Planner, a name or a file, not {name!r}")
    if name in PLANNERS:
        return PLANNERS[name]
    file, class_name = split_name(str(name))
    if not file:
        raise BadInput(
            f"there is no planner {name!r}; choose from {', '.join(PLANNERS)}, or give FILE.py; "
            "`xagu bench` also takes a folder of them"
        )
    if not Path(file).is_file():
        raise BadCode(f"there is no file {file}")
    if not class_name and kind_of(file) is Kind.PROGRAM:
        raise BadCode(
            f"{file} is a learner's program; use `xagu run --program {quoted(Path(file))}`"
        )
    if (folder := str(Path(file).resolve().parent)) not in sys.path:
        sys.path.append(folder)  # for the modules beside it
    arguments, sys.argv = sys.argv, [file]  # a script must not take Xagu's for its own
    try:
        names = call_blaming(file, lambda: runpy.run_path(file, run_name=RUN_NAME))
    except GaveUp as end:
        raise BadCode(f"{file}: GaveUp may be raised only inside a planner") from end
    finally:
        sys.argv = arguments
    found = {n: v for n, v in names.items() if isinstance(v, type) and issubclass(v, Planner)}
    if not class_name:
        theirs = _only_planner(file, {k for k in found.values() if k.__module__ == RUN_NAME})
    elif class_name in found:
        theirs = found[class_name]
    else:
        raise BadCode(f"{file} has no subclass of xagu.api.Planner called {class_name}")
    require_methods(theirs, file)
    return theirs


def _only_planner(file: str, own: set[type[Planner]]) -> type[Planner]:
    last = [kind for kind in own if own.isdisjoint(kind.__subclasses__())]
    if not last:
        raise BadCode(f"{file} has no subclass of xagu.api.Planner")
    if len(last) > 1:
        names = " and ".join(sorted(kind.__name__ for kind in last))
        raise BadCode(f"{file} has the planners {names}; keep one, or choose with {file}:Name")
    return last[0]


def split_name(name: str) -> tuple[str, str]:
    """Split FILE.py:Name into the file and the class. Either may be empty."""
    return (name, "") if name.lower().endswith(ENDINGS) else name.rpartition(":")[::2]


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed `random` and NumPy for a user's planner, and restore their states afterwards."""
    import numpy as np  # here, so that `xagu solve` starts without it

    own, numpys = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(own)
        np.random.set_state(numpys)


def solve(maze: Maze, planner: str | type[Planner] | None, seed: int = 0) -> offline.Solution:
    """Solve a maze with no robot, using the planner of that name."""
    with nullcontext() if planner is None or planner in PLANNERS else seeded(seed):
        return offline.solve(maze, guarded(planner_named(planner)))
