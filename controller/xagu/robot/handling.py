"""What limits a robot on a racing line: its shape, its tyres and its motors."""

import math
from dataclasses import dataclass
from typing import NamedTuple

LEAST_ROOM = 0.06  # of a cell, on either side of a body that takes a diagonal


class Shape(NamedTuple):
    """Points are forward + left * 1j, in mm from the middle of the axle."""

    cell_mm: float
    wall_mm: float
    outline: tuple[complex, ...]  # convex, anticlockwise
    front_beams: tuple[tuple[complex, complex], ...]  # each one's lens, and its unit direction

    @property
    def width_mm(self) -> float:
        return 2 * max(corner.imag for corner in self.outline)

    @property
    def diagonal_gap_mm(self) -> float:
        """Between the corners of the posts on either side."""
        return (self.cell_mm - 2 * self.wall_mm) / math.sqrt(2)

    @property
    def widest_on_diagonals_mm(self) -> float:
        return self.diagonal_gap_mm - 2 * LEAST_ROOM * self.cell_mm


@dataclass(frozen=True)
class Handling:
    shape: Shape
    grip_mm_s2: float  # all that a tyre is asked for, sideways and lengthways together
    swing_mm: float  # the mm/s^2 that it takes at a tyre to swing the body by 1 rad/s^2
    acceleration_mm_s2: float
    top_mm_s: float
    free_mm_s: float  # that the motors tend to, on the power that a plan may use
    lag_s: float  # the time constant of that
