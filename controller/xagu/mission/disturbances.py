"""Detects a lift, a push or a knock from the board's Belief reports."""

from collections import deque
from enum import StrEnum
from statistics import median
from typing import NamedTuple

from xagu.errors import Cause, RobotLost
from xagu.protocol.messages import TICK_US, Belief
from xagu.robot.parts.ranger import Ranger

# Each limit is a little past the most that healthy runs in cardboard show.
WINDOW_S = 0.5
BLIND_S, SQUARE_DEG = 0.2, 15  # square to the walls, all beams miss only by chance
SPIN_BLIND_S = 0.5  # in the middle of a spin, every wall is at a slant
AIRBORNE_S = 0.9
PAUSE_S = 0.65  # between reports; at 9600 baud, one may be lost
OUTLIERS = 7  # in the window
JOLT_MM = 5
LIGHT = 0.76  # of the usual load
USUAL_BELIEFS = 200  # that the usual load is taken from


class Symptom(StrEnum):
    """The sign by which a disturbance was detected."""

    BLIND = "its sensors lost every wall"
    LIGHT = "its wheels ran free"
    JOLT = "its wheels were jolted"
    OUTLIERS = "the walls jumped"


class Disturbance(NamedTuple):
    """One symptom, and when in the run it showed."""

    at_s: float
    sign: Symptom


class DisturbanceDetector:
    """Watches the beliefs of a run, and lists each disturbance in `noticed`."""

    def __init__(self, ranger: Ranger) -> None:
        self.noticed: list[Disturbance] = []
        self._sees_past_cell, self._always_sees = ranger.sees_past_cell, ranger.watches_all_round
        self._last: Belief | None = None
        self._window: deque[tuple[float, float, int]] = deque()
        self._loads: deque[int] = deque(maxlen=USUAL_BELIEFS)
        self._dark_s = 0.0

    def begin_again(self) -> None:
        """Forget the last belief, after a gap in which none was passed on."""
        self._last = None

    def hear(self, at_s: float, belief: Belief, *, in_the_open: bool = False) -> None:
        """Check one belief. Raise RobotLost if the robot is in the air, so that its wheels stop.

        `in_the_open` is true at a gap and outside the maze, where no sensor need see anything.
        """
        last, self._last = self._last or belief, belief
        blind_s = (belief.blind_ticks - last.blind_ticks) % 256 * TICK_US / 1e6
        since_s = at_s - self._window[-1][0] if self._window else 0
        blind_s *= since_s < PAUSE_S  # with the link down, the robot may wait in mid-spin
        # Sensors that lose many echoes are blind only in short spells.
        blind_s *= not (in_the_open and self._sees_past_cell)
        self._dark_s = self._dark_s + blind_s if blind_s > since_s / 2 else 0
        square = max(abs(last.pose[2]), abs(belief.pose[2])) < SQUARE_DEG
        self._window.append((at_s, blind_s * square, (belief.surprises - last.surprises) % 256))
        while self._window[0][0] < at_s - WINDOW_S:
            self._window.popleft()
        _, blinds_s, outliers = map(sum, zip(*self._window, strict=True))
        if not blind_s or not self._loads:
            self._loads.append(belief.load_percent)
        # A short-range sensor sees nothing on open ground either, so the wheels must confirm it.
        may_be_lifted = blind_s > 0 and not self._sees_past_cell
        light = may_be_lifted and belief.load_percent < LIGHT * median(self._loads)
        signs = {
            Symptom.BLIND: self._always_sees
            and (blinds_s > BLIND_S or self._dark_s > SPIN_BLIND_S),
            Symptom.LIGHT: light,
            Symptom.JOLT: belief.jolt_mm >= JOLT_MM,
            Symptom.OUTLIERS: outliers >= OUTLIERS,
        }
        self.noticed += [Disturbance(at_s, sign) for sign, shown in signs.items() if shown]
        if self._dark_s > AIRBORNE_S and (self._always_sees or light):
            raise RobotLost(
                f"the robot is lost: it was lifted, as {Symptom.BLIND} for {self._dark_s:.1f} s; "
                "put it back at the start",
                Cause.MOVED,
            )
