"""The ideal robot's body: it takes as long over a leg as its settings allow, from rest to rest."""

import math
from collections.abc import Iterator

from xagu.maze.geometry import Pose
from xagu.maze.model import Maze
from xagu.maze.walls import Wall
from xagu.protocol.messages import SEEN_ORDER, Leg, LegTurn, Seen
from xagu.protocol.settings import Settings

LOOK_S = 0.02
MIN_SPEED_MM_S = 20


def seconds_to(distance_mm: float, total_mm: float, top_mm_s: float, rate_mm_s2: float) -> float:
    """When a move of `total_mm` that speeds up, cruises and brakes has gone `distance_mm`."""
    top_mm_s = min(top_mm_s, math.sqrt(total_mm * rate_mm_s2))
    ramp_mm, ramp_s = top_mm_s**2 / (2 * rate_mm_s2), top_mm_s / rate_mm_s2
    if distance_mm <= ramp_mm:
        return math.sqrt(2 * distance_mm / rate_mm_s2)
    if distance_mm <= total_mm - ramp_mm:
        return ramp_s + (distance_mm - ramp_mm) / top_mm_s
    return ramp_s + total_mm / top_mm_s - math.sqrt(2 * (total_mm - distance_mm) / rate_mm_s2)


class Walker:
    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        self.pose = maze.start
        self.obstructed = False  # put down with a wall in the middle of its move
        self.lifted = False  # then its wheels turn in the air, and it sees no walls

    def look(self) -> dict[LegTurn, Seen]:
        return {side: Seen.OPEN if self._is_open(side) else Seen.CLOSED for side in SEEN_ORDER}

    def walk(self, leg: Leg, settings: Settings) -> Iterator[float]:
        """Yields how long the turn takes, then each cell. It moves when it is resumed."""
        rate = settings.acceleration_mm_s2
        spin_mm = min(leg.turn, 4 - leg.turn) * math.pi / 4 * settings.track_mm
        yield LOOK_S + seconds_to(spin_mm, spin_mm, settings.spin_mm_s, rate)
        if not self.lifted:
            self.pose = Pose(self.pose.cell, self.pose.heading.turned(leg.turn))
        move = leg.cells * settings.cell_mm, max(leg.speed_mm_s, MIN_SPEED_MM_S), rate
        for cell in range(leg.cells):
            leaving_s = seconds_to(cell * settings.cell_mm, *move)
            yield seconds_to((cell + 1) * settings.cell_mm, *move) - leaving_s
            self.obstructed = not self._is_open(LegTurn.NONE)
            if not (self.lifted or self.obstructed):
                self.pose = Pose(self.pose.cell.step(self.pose.heading), self.pose.heading)

    def _is_open(self, side: LegTurn) -> bool:
        wall = self.maze.walls[self.pose.cell, self.pose.heading.turned(side)]
        return self.lifted or wall is Wall.OPEN
