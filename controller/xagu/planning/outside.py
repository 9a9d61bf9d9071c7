"""Tells the outside of a maze from more of the maze, by what was sensed beyond an opening."""

import math
from dataclasses import dataclass, field
from enum import Enum, auto

from xagu.maze.geometry import Cell, Heading, Turn
from xagu.maze.walls import Side

CLEAR_MM = 500  # from the middle of an exit, within which no furniture may stand
WALL_SLACK = 0.26  # cells; anything up to this far behind a wall's place may be read as that wall
AHEAD_SLACK = 0.48  # and this far, by a car that must stop for whatever is ahead
# A maze has one exit, so from inside it at most one line of sight is clear.
CLEAR_LINES = 2
# In cells. A wall's end reads a little long, and further off, uneven rows hide the grid.
OFF_GRID, GRID_REACH = 0.2, 3
PROBED_CELLS = 4  # the first cell beyond an opening, and its three neighbours


class Verdict(Enum):
    """What lies beyond an opening."""

    INSIDE = auto()
    LIKELY_INSIDE = auto()
    UNCLEAR = auto()
    LIKELY_OUTSIDE = auto()
    OUTSIDE = auto()


def is_on_grid(cells: float) -> bool:
    """Whether an echo from this far off a cell's centre may be a wall of the maze."""
    return math.isfinite(cells) and abs(cells % 1 - 0.5) <= OFF_GRID


@dataclass
class Beyond:
    """What the robot has sensed within two moves of an opening at the edge of its map.

    Each corner of a maze's cells has a wall, except in the middle of a room. Furniture may pass for
    walls too, but it stands further off, and each piece is on only one line of the grid.
    """

    opening: Side
    cell_mm: float
    visited: set[Cell] = field(default_factory=set)
    _walls: set[tuple[int, int]] = field(default_factory=set)
    _clear_lines: set[tuple[Heading, int]] = field(default_factory=set)
    _echoing_ways: set[Heading] = field(default_factory=set)
    _is_off_grid: bool = False

    @property
    def first(self) -> Cell:
        """The cell just beyond the opening."""
        return self.opening[0].step(self.opening[1])

    @property
    def ways(self) -> list[Heading]:
        """The ways on from the first cell."""
        return [self.opening[1].turned(turn) for turn in (Turn.NONE, Turn.LEFT, Turn.RIGHT)]

    @property
    def has_walls(self) -> bool:
        return bool(self._walls)

    @property
    def has_clear_line(self) -> bool:
        return bool(self._clear_lines)

    @property
    def is_open_ground(self) -> bool:
        """Whether more lines of sight are clear than could be from inside a maze."""
        return len(self._clear_lines) >= CLEAR_LINES

    def add_wall(self, side: Side) -> None:
        """Note a wall, unless it is in line with the opening, as the maze's outer wall would be."""
        if side[0] == self.first:
            self._echoing_ways.add(side[1])
        # Its middle, in half cells ahead of the first cell's centre and to the side of it.
        (x, y), (x2, y2), (x0, y0) = side[0], side[0].step(side[1]), self.first
        east, north = x + x2 - 2 * x0, y + y2 - 2 * y0
        dx, dy = Cell(0, 0).step(self.opening[1])
        if (ahead := east * dx + north * dy) >= 0:
            self._walls.add((ahead, east * dy - north * dx))

    def add_clear_line(self, cell: Cell, way: Heading) -> None:
        """Note that no wall of a maze stands along this line of sight."""
        self._clear_lines.add((way, cell[way % 2]))

    def add_echo(self, way: Heading, cells: float) -> None:
        """Note an echo from this far off a cell's centre. Only furniture answers off the grid."""
        if cells < GRID_REACH:
            self._echoing_ways.add(way)
            self._is_off_grid |= not is_on_grid(cells)

    def verdict(self, *, tried_all: bool = False) -> Verdict:
        """Judge the opening. `tried_all` says that no cell within two moves is left to try."""
        walls, clear = self._walls, len(self._clear_lines)
        lines = len({(ahead, 0) if ahead % 2 else (0, aside) for ahead, aside in walls})
        at_corners = any(max(map(abs, wall)) <= 2 for wall in walls)
        cells_off = (math.hypot(ahead + 1, aside) / 2 for ahead, aside in walls)
        is_near = any((cells + WALL_SLACK) * self.cell_mm < CLEAR_MM for cells in cells_off)
        if at_corners and lines > 1 and (is_near or len(walls) > 2):
            return Verdict.INSIDE
        if not tried_all:
            may_be_furniture = walls == {(1, 0)} and (1 + AHEAD_SLACK) * self.cell_mm > CLEAR_MM
            is_likely = self.is_open_ground and (not walls or may_be_furniture)
            return Verdict.LIKELY_OUTSIDE if is_likely else Verdict.UNCLEAR
        if self.is_open_ground:
            return Verdict.OUTSIDE
        is_doorway = walls == {(1, -2), (1, 2)}
        is_enclosed = lines > 2 or (lines == 2 and (at_corners or not clear))
        is_enclosed |= self._echoing_ways >= set(self.ways)
        if is_near or is_doorway or (is_enclosed and not self._is_off_grid):
            return Verdict.LIKELY_INSIDE
        # One line of sight may be clear from a room too, if the exit lies along it.
        is_furniture = lines <= clear and self._is_off_grid and not at_corners
        is_bare = len(self.visited) == PROBED_CELLS and (not walls or is_furniture)
        return Verdict.OUTSIDE if is_bare else Verdict.UNCLEAR
