"""The curve that a run of Bends describes. Points are complex; it starts along the real axis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xagu.protocol.messages import BEND_MM_S, BEND_RAD_PER_CELL, BEND_UNITS_PER_CELL, Bend


class Trace(NamedTuple):
    """At each unit of length, with both ends."""

    places: NDArray[np.complex128]  # in cells, from the centre of the first that it enters
    headings_rad: NDArray[np.float64]
    seconds: NDArray[np.float64]


def rad_per_cell(curvature: int) -> float:
    return curvature * abs(curvature) * BEND_RAD_PER_CELL


def curvature_for(rad_per_cell: float) -> int:
    size = min(127, round((abs(rad_per_cell) / BEND_RAD_PER_CELL) ** 0.5))
    return int(size if rad_per_cell > 0 else -size)


def trace(bends: Sequence[Bend], cell_mm: float, first_mm_s: float) -> Trace:
    knots = np.cumsum([0, *(bend.length for bend in bends)])
    middles = np.arange(knots[-1]) + 0.5
    bent = np.interp(middles, knots, [0, *(rad_per_cell(bend.curvature) for bend in bends)])
    headings = np.r_[0, np.cumsum(bent)] / BEND_UNITS_PER_CELL
    steps = np.exp(0.5j * (headings[1:] + headings[:-1])) / BEND_UNITS_PER_CELL
    speeds = [first_mm_s, *(max(1, bend.speed) * BEND_MM_S for bend in bends)]
    steps_s = cell_mm / BEND_UNITS_PER_CELL / np.interp(middles, knots, speeds)
    return Trace(np.r_[0, np.cumsum(steps)] - 0.5, headings, np.r_[0, np.cumsum(steps_s)])
