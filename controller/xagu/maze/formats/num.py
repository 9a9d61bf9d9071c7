"""The num format of the mms simulator: `x y N E S W` for each cell, 1 for a wall."""

from xagu.maze.formats import matrix
from xagu.maze.formats.cells import assemble, flags_of
from xagu.maze.formats.table import Row
from xagu.maze.geometry import Cell, Size
from xagu.maze.model import Maze


def recognises(rows: list[Row]) -> bool:
    """A matrix can be six wide too, but its first two columns do not count off the cells."""
    whole = [row.values for row in rows if len(row.values) == 6]
    if len(whole) <= len(rows) / 2:
        return False
    places = {(x, y) for x, y, *_ in whole}
    if any(value not in matrix.VALUES for place in places for value in place):
        return True
    columns, lines = (max(axis) + 1 for axis in zip(*places, strict=True))
    enclosed = all((x or west) and (y or south) for x, y, _, _, south, west in whole)
    signs = [enclosed, len(places) == len(whole), len(places) == columns * lines]
    # With five cells or more, two signs are no accident, and a mistake can be reported as one.
    return sum(signs) >= (2 if len(places) > 4 else 3)


def read(rows: list[Row]) -> Maze:
    closed: dict[Cell, list[int]] = {}
    for row in rows:
        if len(row.values) != 6 or max(row.values[2:]) > 1:
            raise row.error("expected x y N E S W, with 0 or 1 for each wall")
        cell = Cell(*row.values[:2])
        if cell in closed:
            raise row.error(f"cell {cell} is listed twice")
        closed[cell] = row.values[2:]
    return assemble(Size(*(max(axis) + 1 for axis in zip(*closed, strict=True))), closed)


def write(maze: Maze) -> list[str]:
    return [" ".join(map(str, [*cell, *flags_of(maze, cell)])) for cell in maze.size.cells()]
