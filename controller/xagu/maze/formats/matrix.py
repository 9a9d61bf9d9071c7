"""Matrices: 0 or 2 for a free cell, 1 for an obstacle, 9 for the goal."""

from collections import Counter

from xagu.errors import BadInput
from xagu.maze.formats.table import Row
from xagu.maze.geometry import Cell, Size
from xagu.maze.model import Maze

FREE, OBSTACLE, VISITED, GOAL = VALUES = 0, 1, 2, 9


def read(rows: list[Row]) -> Maze:
    width = Counter(len(row.values) for row in rows).most_common(1)[0][0]
    size = Size(width, len(rows)).checked()
    cells: dict[int, set[Cell]] = {value: set() for value in VALUES}
    for y, row in zip(reversed(range(size.height)), rows, strict=True):
        if len(row.values) != width:
            raise row.error(f"it has {len(row.values)} values but the other rows have {width}")
        for x, value in enumerate(row.values):
            if value not in cells:
                raise row.error(
                    f"column {x + 1} is {value}; use 0 (free), 1 (obstacle) or 9 (goal)"
                )
            cells[value].add(Cell(x, y))
    border = {c for c in size.cells() if c.x in (0, width - 1) or c.y in (0, size.height - 1)}
    inset = int(min(size) > 2 and border <= cells[OBSTACLE])
    start = Cell(inset, size.height - 1 - inset)
    goal = cells[GOAL] or {Cell(width - 1 - inset, inset)}
    return Maze.from_matrix(size, cells[OBSTACLE], start, goal)


def write(maze: Maze) -> list[str]:
    maze = as_matrix(maze)
    values = dict.fromkeys(maze.goal, GOAL) | dict.fromkeys(maze.obstacles or (), OBSTACLE)
    width, height = maze.size
    return [
        ",".join(str(values.get(Cell(x, y), FREE)) for x in range(width))
        for y in reversed(range(height))
    ]


def as_matrix(maze: Maze) -> Maze:
    """Give each wall and post an element of its own: cell (x,y) moves to (2x+1,2y+1)."""
    if maze.obstacles is not None:
        return maze
    size = Size(2 * maze.size.width + 1, 2 * maze.size.height + 1)
    try:
        size.checked()
    except BadInput as error:
        raise BadInput(f"as a matrix each wall takes a cell, and {error}") from error

    def between(one: Cell, other: Cell) -> Cell:
        return Cell(one.x + other.x + 1, one.y + other.y + 1)

    free = {between(c, near) for c in maze.size.cells() for near in [c, *maze.walls.exits(c)]}
    start = between(maze.start.cell, maze.start.cell)
    goal = {between(cell, cell) for cell in maze.goal}
    return Maze.from_matrix(size, set(size.cells()) - free, start, goal)
