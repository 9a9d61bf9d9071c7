"""Moves the ideal robot along a racing line, exactly where its segments say."""

import cmath
import math
from collections.abc import Iterator

from xagu.maze.geometry import Cell, Heading, Pose
from xagu.protocol.messages import SEGMENT_MM_S, SEGMENT_UNITS_PER_CELL, Segment
from xagu.protocol.segments import rad_per_cell
from xagu_sim.ideal.senses import is_open
from xagu_sim.ideal.walker import Walker
from xagu_sim.world.arena import FORWARD

NOSE_CELLS = 0.35


class Racer:
    """The ideal robot on a racing line. Points are complex, with cells centred on whole numbers."""

    def __init__(self, walker: Walker, cell_mm: float, speed_mm_s: float) -> None:
        """Join the line where the walker entered its cell."""
        self._walker, self._cell_mm = walker, cell_mm
        self._way = FORWARD[walker.pose.heading]
        self._cell = walker.pose.cell
        self._place = complex(*self._cell) - self._way / 2
        self._bent, self.speed_mm_s = 0.0, speed_mm_s
        self.units = 0  # into its segment
        self.barred_way: Heading | None = None

    def drive(self, segment: Segment) -> Iterator[float]:
        """Follow a segment, and yield the time to each new cell and to its end."""
        bent, speed_mm_s = rad_per_cell(segment.curvature), max(1, segment.speed) * SEGMENT_MM_S
        seconds, step = 0.0, 1 / SEGMENT_UNITS_PER_CELL
        for units in range(segment.length):
            self.units = units
            # A hand that moves it moves its line too.
            self._place += complex(*self._walker.pose.cell) - complex(*self._cell)
            self._cell = self._walker.pose.cell
            if not self._walker.lifted:
                self._look(_cell_at(self._place + NOSE_CELLS * self._way))
            if self.barred_way is not None:
                break
            share = (self.units + 0.5) / segment.length
            half = cmath.rect(1, (self._bent + (bent - self._bent) * share) * step / 2)
            self._place += self._way * half * step * (not self._walker.lifted)
            self._way *= half * half
            mm = step * self._cell_mm
            seconds += mm / (self.speed_mm_s + (speed_mm_s - self.speed_mm_s) * share)
            self._walker.roll(mm, mm)
            if _cell_at(self._place) != self._cell:
                self._enter(_cell_at(self._place))
                yield seconds
                seconds = 0
        self._bent, self.speed_mm_s = bent, speed_mm_s
        yield seconds

    def leave(self) -> None:
        """Enter the cell at whose side the line ends."""
        heading = max(FORWARD, key=lambda way: (self._way / FORWARD[way]).real)
        if (cell := _cell_at(self._place + FORWARD[heading] / 2)) != self._cell:
            self._enter(cell)
        self._walker.pose = Pose(self._walker.pose.cell, heading)

    def _look(self, near: Cell) -> None:
        cell, walls = self._walker.pose.cell, self._walker.maze.walls
        if math.dist(cell, near) == 1 and not is_open(walls, cell, cell.heading_to(near)):
            self.barred_way = cell.heading_to(near)

    def _enter(self, cell: Cell) -> None:
        before = self._walker.pose.cell
        self._look(cell)
        if math.dist(before, cell) == 1 and is_open(
            self._walker.maze.walls, before, before.heading_to(cell)
        ):
            self._cell, self._walker.pose = cell, Pose(cell, before.heading_to(cell))


def _cell_at(point: complex) -> Cell:
    return Cell(round(point.real), round(point.imag))
