"""The highest speeds along a line that the tyres and the motors allow."""

import math
from itertools import pairwise

import numpy as np

from xagu.planning.corridor import Floats
from xagu.robot.handling import Handling


def speeds_along(
    along_mm: Floats, curvatures: Floats, handling: Handling, ends_mm_s: float
) -> Floats:
    """A tyre has one grip for three jobs: holding the curve, swinging the body, and driving."""
    grip = handling.grip_mm_s2
    swings = abs(np.gradient(curvatures, along_mm)) * handling.swing_mm
    limits = np.minimum(handling.top_mm_s**2, grip / (np.hypot(curvatures, swings) + 1e-12))
    limits[[0, -1]] = np.minimum(limits[[0, -1]], ends_mm_s**2)
    squares, places, bends, swinging = (a.tolist() for a in (limits, along_mm, curvatures, swings))
    for order in (range(len(squares) - 1, -1, -1), range(len(squares))):
        for here, there in pairwise(order):
            square = squares[here]
            spare = math.sqrt(max(0, grip**2 - (square * bends[here]) ** 2))
            rate = min(handling.acceleration_mm_s2, spare - square * swinging[here])
            if there > here:
                rate = min(rate, (handling.free_mm_s - math.sqrt(square)) / handling.lag_s)
            reached = square + 2 * max(0, rate) * abs(places[there] - places[here])
            squares[there] = min(squares[there], reached)
    return np.array([math.sqrt(square) for square in squares])
