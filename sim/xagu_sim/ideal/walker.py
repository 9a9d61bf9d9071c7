"""Moves the ideal robot along legs, in about the time that the firmware would take."""

import math
from collections.abc import Callable, Iterator

from xagu.maze.geometry import Pose, Turn
from xagu.maze.model import Maze
from xagu.maze.walls import Wall
from xagu.protocol.messages import SEEN_ORDER, TELLS_WALLS, Leg, unpack_walls
from xagu.protocol.settings import NO_PIN, Settings
from xagu.robot.settings import pace_of, spin_s
from xagu_sim.ideal.senses import is_open

LOOK_S = 0.02
SCAN_S = 1.1  # for a sonar on a servo to read a cell's walls at rest
MIN_SPEED_MM_S = 20


def _needs_a_scan(leg: Leg) -> bool:
    """Whether a sonar on a servo must stop in the leg's last cell. It reads one side in passing."""
    known = unpack_walls(leg.speed_mm_s)
    return not leg.speed_mm_s & TELLS_WALLS or known[Turn.LEFT] is known[Turn.RIGHT] is Wall.UNKNOWN


class Walker:
    """The ideal robot's true pose, and its moves from cell to cell."""

    def __init__(self, maze: Maze, look_s: float) -> None:
        self.maze, self._look_s = maze, look_s
        self._pose, self.strayed_cells = maze.start, 0.0
        self.travel_mm = [0.0, 0.0]  # of the left and right wheel
        self._rolling = False
        self.obstructed = False  # put down with a wall in the middle of its move
        self.lifted = False  # then its wheels turn in the air, and it sees no walls

    @property
    def pose(self) -> Pose:
        return self._pose

    @pose.setter
    def pose(self, pose: Pose) -> None:
        self._pose = pose
        for at, cells in zip(pose.cell, self.maze.size, strict=True):
            self.strayed_cells = max(self.strayed_cells, -0.5 - at, at + 0.5 - cells)

    def look(self) -> dict[Turn, Wall]:
        return {side: Wall.OPEN if self._is_open(side) else Wall.CLOSED for side in SEEN_ORDER}

    def walk(
        self, leg: Leg, entered: int, settings: Settings, following: Callable[[], Leg | None]
    ) -> Iterator[float]:
        """Yield how long the turn takes, and then each cell. The robot moves on each resumption."""
        pace = pace_of(settings, self._look_s, max(leg.speed_mm_s, MIN_SPEED_MM_S))
        from_rest = not self._rolling
        if entered:  # by a racing line, which ends half a cell short
            yield pace.straight_s(1, first=True, last=True) * 0.6
        elif quarters := min(leg.turn, 4 - leg.turn):
            yield spin_s(settings, self._look_s, quarters) if from_rest else pace.turn_s
        else:
            yield LOOK_S
        clockwise_mm = ((leg.turn + 1) % 4 - 1) * math.pi / 2 / settings.rad_per_mm
        self.roll(clockwise_mm, -clockwise_mm)
        if not self.lifted:
            self.pose = Pose(self.pose.cell, self.pose.heading.turned(leg.turn))
        swings = settings.servo.pin != NO_PIN
        scan_s = SCAN_S if swings and _needs_a_scan(leg) else 0
        onward = following() if leg.cells else None
        self._rolling = bool(
            onward
            and onward.cells
            and (not (onward.turn or scan_s) if swings else pace.turn_mm_s and onward.turn % 2)
        )
        for _ in range(entered, leg.cells):
            if swings and self._rolling:
                yield settings.cell_mm / pace.top_mm_s
            else:
                straight_s = pace.straight_s(leg.cells, first=from_rest, last=not self._rolling)
                yield straight_s / leg.cells + scan_s
            self.roll(settings.cell_mm, settings.cell_mm)
            self.obstructed = not self._is_open(Turn.NONE)
            if not (self.lifted or self.obstructed):
                self.pose = Pose(self.pose.cell.step(self.pose.heading), self.pose.heading)

    def push(self, cells: int) -> None:
        """Move the robot back along its passage, or else along another, as far as there is room."""
        cell, heading = self.pose
        ways = map(heading.turned, (Turn.ABOUT, Turn.NONE, Turn.LEFT, Turn.RIGHT))
        way = next((way for way in ways if is_open(self.maze.walls, cell, way)), heading)
        while cells and is_open(self.maze.walls, cell, way):
            cell, cells = cell.step(way), cells - 1
        self.pose = Pose(cell, heading)

    def roll(self, left_mm: float, right_mm: float) -> None:
        self.travel_mm = [self.travel_mm[0] + left_mm, self.travel_mm[1] + right_mm]

    def _is_open(self, side: Turn) -> bool:
        cell, heading = self.pose
        return self.lifted or is_open(self.maze.walls, cell, heading.turned(side))
