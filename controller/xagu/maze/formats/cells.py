"""What num and .maz share: four walls for each cell, so every inner wall is given twice."""

from collections.abc import Mapping, Sequence

from xagu.errors import BadInput
from xagu.maze.geometry import HEADINGS, Cell, Size, Turn
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls, describe


def assemble(size: Size, closed: Mapping[Cell, Sequence[int]]) -> Maze:
    """`closed` has a flag for each of north, east, south and west."""
    walls = Walls(size)
    for cell in size.cells():
        if cell not in closed:
            raise BadInput(f"cell {cell} of this {size} maze has no line")
    for cell, flags in closed.items():
        for heading in HEADINGS:
            near = cell.step(heading)
            if near not in closed:
                if not flags[heading]:
                    raise BadInput(f"{describe((cell, heading))} is a gap in the outer wall")
            elif flags[heading] != closed[near][heading.turned(Turn.ABOUT)]:
                raise BadInput(f"cells {cell} and {near} disagree on the wall between them")
            else:
                walls[cell, heading] = Wall.CLOSED if flags[heading] else Wall.OPEN
    return Maze(walls)


def flags_of(maze: Maze, cell: Cell) -> list[int]:
    """An unknown wall is written as closed, so that no route appears which was not there."""
    return [int(maze.walls[cell, heading] is not Wall.OPEN) for heading in HEADINGS]
