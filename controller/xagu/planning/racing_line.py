"""The racing line: the smoothest curve down a corridor that leaves the body room.

Wide turns, sweeping U-turns and diagonals all come out of one sum of squares: curvature, its rate
of change, and whatever room is lacking. Gauss-Newton steps slide points across the curve.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from xagu.maze.geometry import Turn
from xagu.planning.corridor import Corridor, Floats, Gaps, Indices, Points
from xagu.robot.dynamics import Handling, Shape

# Lengths are shares of a cell.
ROOM = 0.12  # the usual clearance round the body; between two posts there is nearly that
SPACING = 0.12
# A change of curvature over this length costs as much as the curvature. With less, a U-turn is not
# one sweep. With more, the robot passes nearer to the posts of a diagonal.
SWING = 0.41
LENGTH_WEIGHT = 8  # the price of length, against curvature squared
CLEARANCE_WEIGHT = 20_000  # and of lacking room, squared
STEPS, MOST_TRIES = 5, 12
_HELD = 3  # points at each end, which fix its place, heading and curvature
_BAND = 4


class RacingLine(NamedTuple):
    """A smooth curve through a corridor."""

    corridor: Corridor
    curve: Callable[..., Points]  # from mm along it to a point, or to a derivative
    gates_mm: Floats  # along it, where it enters each cell and leaves the last

    @property
    def length_mm(self) -> float:
        return float(self.gates_mm[-1])

    def cells_at(self, along_mm: Floats) -> Indices:
        return np.searchsorted(self.gates_mm[1:-1], along_mm)


@cache
def load_scipy() -> Any:
    """Import SciPy. That takes a second, so only a robot with a racing line does it, at rest."""
    import scipy.integrate
    import scipy.interpolate
    import scipy.linalg

    return scipy


@lru_cache(maxsize=64)
def racing_line(
    turns: tuple[Turn, ...], shape: Shape, short_mm: float = 0, clearance_mm: float | None = None
) -> RacingLine:
    """Compute the line from the first cell's entry to `short_mm` before the last cell's exit.

    The line aims to keep `clearance_mm` round the body, or by default ROOM of a cell.
    """
    corridor, cell_mm = Corridor(turns, shape), shape.cell_mm
    room = clearance_mm / cell_mm if clearance_mm else ROOM
    gates, last_way = corridor.gates.copy(), corridor.ways[-1]
    gates[-1] -= short_mm * last_way
    spline = partial(load_scipy().interpolate.CubicSpline, bc_type=((1, 1 + 0j), (1, last_way)))
    along_mm = _lengths(gates)
    curve, gates_mm = spline(along_mm, gates), along_mm
    for _ in range(STEPS):
        length_mm = gates_mm[-1]
        along_mm = np.linspace(0, length_mm, round(length_mm / cell_mm / SPACING) + 1)
        lead_mm = along_mm[1] * np.array([-1, 0, 1])
        points = np.r_[gates[0] + lead_mm, curve(along_mm[2:-2]), gates[-1] + lead_mm * last_way]
        cells = np.pad(RacingLine(corridor, curve, gates_mm).cells_at(along_mm), 1, "edge")
        points = _smoothed(points, corridor, cells, room)[1:-1]
        moved_mm = _lengths(points)
        curve = spline(moved_mm, points)
        gates_mm = np.interp(gates_mm, along_mm, moved_mm)
    return RacingLine(corridor, curve, gates_mm)


def _lengths(points: Points) -> Floats:
    """The distance to each point, along arcs through the points."""
    chords = np.diff(points)
    turned = np.pad(np.angle(chords[1:] / chords[:-1]), 1)
    return np.pad(np.cumsum(abs(chords) * (1 + (turned[:-1] + turned[1:]) ** 2 / 96)), (1, 0))


def _smoothed(points: Points, corridor: Corridor, cells: Indices, room: float) -> Points:
    cell_mm = corridor.shape.cell_mm
    chords = np.diff(points) / cell_mm
    step = float(abs(chords).mean())
    facings = np.gradient(points)
    facings /= abs(facings)
    bend = 2 * np.angle(chords[1:] / chords[:-1]) / (abs(chords[1:]) + abs(chords[:-1]))

    # A row is how a residual changes with the offsets of some points in a row, from `first` on.
    count, first = len(points), np.arange(len(bend))
    second_difference = np.array([1, -2, 1]) / step**2
    bending = second_difference + np.outer(bend**2, [0, 1, 0])
    swinging = np.pad(bending[1:], ((0, 0), (1, 0))) - np.pad(bending[:-1], ((0, 0), (0, 1)))
    stretching = np.tile(np.array([-1, 1]) * (LENGTH_WEIGHT / 2) ** 0.5 / step, (count - 1, 1))
    smooth = (
        _normal_equations(count, first, bending, bend)
        + _normal_equations(
            count, first[:-1], swinging * SWING / step, np.diff(bend) * SWING / step
        )
        + _normal_equations(count, np.arange(count - 1), stretching, np.zeros(count - 1))
    )
    # A point that moves inward also shortens the curve.
    smooth[_BAND, 1:-1] += bend * (LENGTH_WEIGHT + bend**2) / 2

    inner = slice(1, -1)
    gaps = corridor.gaps(points[inner], facings[inner], cells[inner], 3 * ROOM * cell_mm)
    offsets = _offsets(smooth, gaps, step, cell_mm, room)
    moved: Points = points + 1j * facings * offsets * cell_mm
    return moved


def _offsets(smooth: Floats, gaps: Gaps, step: float, cell_mm: float, room: float) -> Floats:
    """Solve for the sideways offsets by the active-set method: only tight gaps count."""
    count, weight = smooth.shape[1], CLEARANCE_WEIGHT**0.5
    slope = gaps.per_rad / cell_mm / (2 * step)
    rows = weight * np.c_[-slope, gaps.per_left_mm, slope]
    spare = weight * (gaps.mm / cell_mm - room)
    solve = load_scipy().linalg.solveh_banded
    offsets, tight = np.zeros(count), spare < 0
    for _ in range(MOST_TRIES):
        system = smooth + _normal_equations(count, gaps.pose[tight], rows[tight], spare[tight])
        free = system[:, _HELD:-_HELD]
        offsets[_HELD:-_HELD] = solve(free[:_BAND], free[_BAND], lower=True)
        before = tight
        tight = spare + (rows * offsets[gaps.pose[:, None] + np.arange(3)]).sum(axis=1) < 0
        if (tight == before).all():
            break
    return offsets


def _normal_equations(count: int, first: Indices, rows: Floats, residuals: Floats) -> Floats:
    """The lower bands of the matrix, and under them the right-hand side."""
    system = np.zeros((_BAND + 1, count))
    for column in range(rows.shape[1]):
        system[_BAND] -= np.bincount(first + column, rows[:, column] * residuals, count)
        for other in range(column, rows.shape[1]):
            products = rows[:, column] * rows[:, other]
            system[other - column] += np.bincount(first + column, products, count)
    return system


def speeds_along(
    along_mm: Floats, curvatures: Floats, handling: Handling, ends_mm_s: tuple[float, float]
) -> Floats:
    """Return the highest speed at each point, as cornering, yaw and driving share the grip.

    Each tyre is considered alone. In a bend the outer wheel must change speed faster than the body,
    but braking into a tighter bend asks less of it, as the tightening alone would speed it up.
    """
    grip = handling.grip_mm_s2
    swings = np.gradient(curvatures, along_mm) * handling.swing_mm
    limits = np.minimum(handling.top_mm_s**2, grip / (np.hypot(curvatures, swings) + 1e-12))
    limits[[0, -1]] = np.minimum(limits[[0, -1]], np.square(ends_mm_s))
    squares, places, bends, swinging = (a.tolist() for a in (limits, along_mm, curvatures, swings))
    for order in (range(len(squares) - 1, -1, -1), range(len(squares))):
        for here, there in pairwise(order):
            square, rate = squares[here], handling.acceleration_mm_s2
            spare = math.sqrt(max(0, grip**2 - (square * bends[here]) ** 2))
            for side in (1, -1):
                share = 1 + side * bends[here] * handling.swing_mm  # of the body's acceleration
                if share > 0:
                    swing = side * square * swinging[here] * (there - here)
                    rate = min(rate, (spare - swing) / share)
            if there > here:
                rate = min(rate, (handling.free_mm_s - math.sqrt(square)) / handling.lag_s)
            reached = square + 2 * max(0, rate) * abs(places[there] - places[here])
            squares[there] = min(squares[there], reached)
    return np.array([math.sqrt(square) for square in squares])
