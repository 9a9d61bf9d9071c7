"""Where mms's mouse may be: at a cell's centre or the middle of its side, facing one of 8 ways."""

from typing import NamedTuple

from xagu.maze.geometry import Cell, Pose
from xagu.maze.walls import Side

_STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


class Spot(NamedTuple):
    """In half cells, so that a centre is even on both axes and a post odd on both."""

    x: int
    y: int
    eighths: int  # of a turn, clockwise from north

    @classmethod
    def of(cls, pose: Pose) -> "Spot":
        return cls(2 * pose.cell.x, 2 * pose.cell.y, 2 * pose.heading)

    @property
    def is_centre(self) -> bool:
        return not (self.x % 2 or self.y % 2)

    @property
    def is_post(self) -> bool:
        return bool(self.x % 2 and self.y % 2)

    @property
    def counted_cell(self) -> Cell:
        """For the statistics, a side belongs to the cell north or east of it."""
        return Cell((self.x + 1) // 2, (self.y + 1) // 2)

    def turned(self, eighths: int) -> "Spot":
        return self._replace(eighths=(self.eighths + eighths) % 8)

    def stepped(self) -> "Spot":
        dx, dy = _STEPS[self.eighths]
        return Spot(self.x + dx, self.y + dy, self.eighths)

    @property
    def cell_ahead(self) -> Cell:
        """That its next half step lies in, unless that meets a post."""
        after = self.stepped()
        return Cell(round((self.x + after.x) / 4), round((self.y + after.y) / 4))

    @property
    def side_ahead(self) -> Side | None:
        """That its next half step ends on."""
        after, cell = self.stepped(), self.cell_ahead
        if after.is_centre:
            return None
        return cell, cell.heading_to(Cell(after.x - cell.x, after.y - cell.y))
