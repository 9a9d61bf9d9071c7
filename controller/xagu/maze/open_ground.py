"""Stretches with no wall on either side, where a robot has little to steer by."""

from collections.abc import Iterator
from itertools import groupby

from xagu.maze.geometry import Cell, Heading, Pose, Turn
from xagu.maze.walls import Wall, Walls

OPEN_GROUND_CELLS = 3  # in a row, for a robot to slow down
BLIND_CELLS = 2  # in a row, for a robot with no encoders to risk getting lost


def is_bare(walls: Walls, cell: Cell, heading: Heading) -> bool:
    return all(
        walls[cell, heading.turned(side)] is not Wall.CLOSED for side in (Turn.LEFT, Turn.RIGHT)
    )


def crosses_open_ground(walls: Walls, start: Pose, cells: int) -> bool:
    bare = (
        is_bare(walls, start.cell.step(start.heading, n), start.heading)
        for n in range(1, cells + 1)
    )
    return any(is_open and len(list(run)) >= OPEN_GROUND_CELLS for is_open, run in groupby(bare))


def open_stretches(walls: Walls, least_cells: int) -> Iterator[tuple[Cell, Cell]]:
    """The ends of each straight run of bare cells."""
    for heading in (Heading.NORTH, Heading.EAST):
        run: list[Cell] = []
        for cell in sorted(walls.size.cells(), key=lambda c: (c[heading], c[1 - heading])):
            bare = is_bare(walls, cell, heading)
            run += [cell] * bare
            if not bare or walls[cell, heading] is not Wall.OPEN:
                if len(run) >= least_cells:
                    yield run[0], run[-1]
                run = []
