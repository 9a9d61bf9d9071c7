"""Fits a racing line and its speeds with a few Segments, which the board can follow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xagu.planning.corridor import Floats, Indices, Points
from xagu.planning.racing_line import RacingLine, load_scipy, speeds_along
from xagu.protocol.messages import SEGMENT_MM_S, SEGMENT_UNITS_PER_CELL, SHORTEST_SEGMENT, Segment
from xagu.protocol.segments import curvature_for, rad_per_cell
from xagu.robot.dynamics import Handling

LONGEST_SEGMENT = 4 * SEGMENT_UNITS_PER_CELL
# How far a segment may depart from the plan.
GRIP_SLACK, SPEED_SLACK, PLACE_SLACK_MM = 0.15, 0.04, 1.2
CLEAR_SHARE, FURTHEST_CLEAR_MM = 0.75, 160  # a shiny wall looks nearer, and a far one is too faint
_NOSE, _SMOOTHING = 0.3, 0.05  # in cells, and cells squared: the weights of heading and curvature


def segments_for(
    line: RacingLine, handling: Handling, ends_mm_s: tuple[float, float], slack: float = 1
) -> list[Segment]:
    """Return the segments that follow a line. More `slack` gives fewer segments.

    The line begins and ends no faster than `ends_mm_s`.
    """
    cell_mm = handling.shape.cell_mm
    total = round(line.length_mm / cell_mm * SEGMENT_UNITS_PER_CELL)
    units = np.r_[np.arange(0, total - SHORTEST_SEGMENT + 1, SHORTEST_SEGMENT), total]
    along_mm = units * cell_mm / SEGMENT_UNITS_PER_CELL
    places, ways, swerves = (line.curve(along_mm, order) for order in range(3))
    curvatures = (swerves / ways).imag / abs(ways)
    curvatures[[0, -1]] = 0
    speeds = speeds_along(along_mm, curvatures, handling, ends_mm_s)
    ahead_mm = line.corridor.ahead_mm(places, ways / abs(ways), line.cells_at(along_mm))
    clear_mm = np.clip(CLEAR_SHARE * ahead_mm, 1, FURTHEST_CLEAR_MM)

    knots = _knots(along_mm, curvatures, speeds, handling, slack)
    steps = _fitted(units / SEGMENT_UNITS_PER_CELL, knots, ways, curvatures * cell_mm)
    return [
        Segment(
            int(units[end] - units[start]),
            step,
            min(255, max(1, round(speeds[end] / SEGMENT_MM_S))),
            int(clear_mm[start : end + 1].min()),
        )
        for start, end, step in zip(knots, knots[1:], steps, strict=False)
    ]


def _knots(
    along_mm: Floats, curvatures: Floats, speeds: Floats, handling: Handling, slack: float
) -> Indices:
    """Choose where the segments meet. Each is as long as the tolerances allow."""
    places, bends, mm_s = along_mm.tolist(), curvatures.tolist(), speeds.tolist()

    def fits(start: int, end: int) -> bool:
        length_mm = places[end] - places[start]
        for at in range(start + 1, end):
            share = (places[at] - places[start]) / length_mm
            bend = abs(bends[start] + (bends[end] - bends[start]) * share - bends[at])
            speed = mm_s[start] + (mm_s[end] - mm_s[start]) * share
            if slack < max(
                bend * speed**2 / handling.grip_mm_s2 / GRIP_SLACK,
                bend * length_mm**2 / 20 / PLACE_SLACK_MM,
                abs(speed / mm_s[at] - 1) / SPEED_SLACK,
            ):
                return False
        return True

    knots = [0]
    for end in range(2, len(places)):
        if end - knots[-1] >= LONGEST_SEGMENT // SHORTEST_SEGMENT or not fits(knots[-1], end):
            knots.append(end - 1)
    return np.array([*knots, len(places) - 1])


def _fitted(along: Floats, knots: Indices, ways: Points, curvatures: Floats) -> list[int]:
    """The curvature at each knot after the first, by least squares on where the curve goes.

    Lengths are in cells. Each is rounded in turn, and those after it make up for that.
    """

    def summed(values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(
            load_scipy().integrate.cumulative_trapezoid(values, along, axis=0, initial=0)
        )

    # A column for each inner knot, last first, and then one for the line itself.
    hats = [np.interp(along, along[knots], knots == knot) for knot in knots[-2:0:-1]]
    bent = np.column_stack([*hats, curvatures])
    turned = np.column_stack([summed(bent)[:, :-1], np.unwrap(np.angle(ways))])
    moved = summed(turned * (ways / abs(ways))[:, None])
    weights = np.r_[np.ones(len(along) - 1), 10][:, None]  # the end of the line matters most
    rows = [moved.real, moved.imag, _NOSE * turned, _SMOOTHING * bent]
    triangle = np.asarray(np.linalg.qr(np.vstack([weights * part for part in rows]), mode="r"))
    wanted, steps = triangle[:, -1].copy(), []
    for column in reversed(range(len(hats))):
        steps.append(curvature_for(wanted[column] / triangle[column, column]))
        wanted -= triangle[:, column] * rad_per_cell(steps[-1])
    return [*steps, 0]
