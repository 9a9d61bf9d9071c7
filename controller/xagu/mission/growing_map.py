"""The map of a maze whose size is not known, which grows in any direction from the start.

The mouse's map is the rectangle of the cells that are known to be inside, so its coordinates shift
as it grows. A planner and the search for the exit need coordinates that stay. They use those of a
large grid with the start in the middle, and this module converts between the two.
"""

from itertools import groupby

from xagu.maze.geometry import Cell, Size
from xagu.maze.walls import Side, Wall
from xagu.mission.events import Resized
from xagu.mission.mouse import Mouse
from xagu.planning.planner import GaveUp, Outcome

MOST_SIDE = 32  # cells
START = Cell(MOST_SIDE + 1, MOST_SIDE + 1)
GRID = Size(2 * START.x + 1, 2 * START.y + 1)


class GrowingMap:
    """Resizes a mouse's map, and reads it in the large grid's coordinates."""

    def __init__(self, mouse: Mouse) -> None:
        """The mouse's map must be that of `start_cell_alone`."""
        self._mouse = mouse
        self._low = self._high = START  # the corners of what is known to be inside
        self._origin = START  # of the mouse's map

    @property
    def size(self) -> Size:
        return self._mouse.map.known.size

    @property
    def here(self) -> Cell:
        return self.from_map(self._mouse.pose.cell)

    def on_map(self, cell: Cell) -> Cell:
        return Cell(cell.x - self._origin.x, cell.y - self._origin.y)

    def from_map(self, cell: Cell) -> Cell:
        return Cell(cell.x + self._origin.x, cell.y + self._origin.y)

    def wall(self, side: Side) -> Wall:
        return self._mouse.map.wall((self.on_map(side[0]), side[1]))

    def is_inside(self, cell: Cell) -> bool:
        return self._low.x <= cell.x <= self._high.x and self._low.y <= cell.y <= self._high.y

    def is_gap(self, side: Side) -> bool:
        """Whether this side is open, and leads to a cell that is not known to be inside."""
        cell, way = side
        is_open = self._mouse.map.known.physical((self.on_map(cell), way)) is Wall.OPEN
        return is_open and not self.is_inside(cell.step(way))

    def include(self, cell: Cell) -> None:
        """Take a cell's row and column for part of the maze."""
        self._low, self._high = _corners(self._low, self._high, cell)
        if max(self._high.x - self._low.x, self._high.y - self._low.y) >= MOST_SIDE:
            raise GaveUp(
                Outcome.NO_PATH,
                f"The maze is more than {MOST_SIDE} cells across, which is too large to search for "
                "its exit. Give a maze file, or --size and --goal.",
            )

    def extend_to(self, cell: Cell) -> None:
        """Make room on the mouse's map for a cell that may be outside the maze."""
        self._resize(self._origin, self.from_map(Cell(*(n - 1 for n in self.size))), cell)

    def crop(self) -> None:
        """Make the mouse's map what is known to be inside."""
        self._resize(self._low, self._high)

    def _resize(self, *cells: Cell) -> None:
        mouse, (low, high) = self._mouse, _corners(*cells)
        size = Size(high.x - low.x + 1, high.y - low.y + 1)
        resized = Resized(size, (self._origin.x - low.x, self._origin.y - low.y))
        if (size, low) == (self.size, self._origin):
            return
        self._origin = low
        mouse.map.resize(size, resized.shift)
        mouse.pose = resized.pose(mouse.pose)
        mouse.trail[:] = [cell for cell, _ in groupby(resized.cells(mouse.trail))]
        mouse.tell(resized)


def _corners(*cells: Cell) -> tuple[Cell, Cell]:
    xs, ys = zip(*cells, strict=True)
    return Cell(min(xs), min(ys)), Cell(max(xs), max(ys))
