"""How long a route takes. This one model plans the race and gives the estimate of its time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from xagu.maze.geometry import Cell


@dataclass(frozen=True)
class Pace:
    """What a straight and a turn cost one robot at one speed."""

    cell_mm: float
    top_mm_s: float
    acceleration_mm_s2: float
    turn_s: float
    turn_mm_s: float = 0  # 0 for a spin
    turn_reach_mm: float = 0  # what an arc takes off the straight on each side of it

    def straight_s(self, cells: int, *, first: bool, last: bool) -> float:
        length_mm = cells * self.cell_mm - self.turn_reach_mm * (2 - first - last)
        entry, leaving = (0 if at_rest else self.turn_mm_s for at_rest in (first, last))
        rate = self.acceleration_mm_s2
        peak = min(self.top_mm_s, math.sqrt(rate * length_mm + (entry**2 + leaving**2) / 2))
        ramps_mm = (2 * peak**2 - entry**2 - leaving**2) / (2 * rate)
        return (2 * peak - entry - leaving) / rate + (length_mm - ramps_mm) / peak

    def seconds(self, route: Sequence[Cell]) -> float:
        """From rest, facing the way that the route goes, to rest."""
        lengths = [
            len(list(run)) for _, run in groupby(a.heading_to(b) for a, b in pairwise(route))
        ]
        return sum(
            self.straight_s(cells, first=index == 0, last=index == len(lengths) - 1)
            + self.turn_s * (index > 0)
            for index, cells in enumerate(lengths)
        )
