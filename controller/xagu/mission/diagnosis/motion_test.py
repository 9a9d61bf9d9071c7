"""Tests how a lost robot with no encoders can still move, by a few short pulses of power.

Such a robot cannot feel its wheels, and its sonar may be deaf while it drives. A jam, a flat
battery, a lift and a floor with too much grip then all end a run in the same way.
"""

import math
from collections.abc import Callable
from enum import StrEnum
from statistics import median_low
from typing import NamedTuple

import numpy as np

from xagu.device.device import Device
from xagu.device.raw_moves import RawMoves
from xagu.errors import RobotFault
from xagu.protocol.messages import Ability
from xagu.robot.parts.part import Floats
from xagu.robot.profile import Profile

ROLL_S, ROLL_EFFORT = 0.3, 1.2  # times cruising power, so that an uncalibrated robot rolls too
LEAST_ROLL, MOST_ROLL = 0.65, 2  # that a sound robot goes, over ROLL_S at its cruising speed
SKID_S, SPIN_S = 0.25, 0.12  # at full power, a car and any other robot turn by about 45°
COAST_S = 0.25
ROLL_TRIES = 3  # with a spin after each, to find a wall ahead that answers
SEARCH_SPINS = 5
ROOM_AHEAD_MM = 130  # with less, the robot backs first
SAME_MM = 12  # within which two ranges or two distances agree
TURNED_MM, TURNED_RAD, UNFELT_RAD = 20, math.radians(5), math.radians(1)


class Finding(StrEnum):
    """What the test showed, in words for the user."""

    SOUND = "in a test, it drove and turned well"
    DEAF = "in a test, it heard no wall whichever way it turned"
    UNFELT = "in a test, it turned, but its gyro felt no turn"
    CANNOT_TURN = "in a test, it could not turn at full power"
    LEFT_STILL = "in a test, its right side drove and its left did not"
    RIGHT_STILL = "in a test, its left side drove and its right did not"
    WEAK = "in a test, it moved much less than it should"
    HELD = "in a test, full power did not move it"


class _Pulse(NamedTuple):
    """The range on each beam before and after one pulse, and the turn that a gyro felt."""

    before_mm: Floats
    after_mm: Floats
    felt_rad: float

    @property
    def nearer_mm(self) -> float:
        return float(self.before_mm[-1] - self.after_mm[-1])  # the front beam is the last

    @property
    def is_heard_to_turn(self) -> bool:
        """Whether most beams that heard anything changed. One may be a stray echo."""
        heard = np.isfinite(self.before_mm) | np.isfinite(self.after_mm)
        changes_mm = np.nan_to_num(np.abs(self.after_mm - self.before_mm), nan=math.inf)[heard]
        return bool(heard.any() and median_low(changes_mm) > TURNED_MM)

    @property
    def has_turned(self) -> bool:
        return self.is_heard_to_turn or abs(self.felt_rad) > TURNED_RAD

    @property
    def is_still(self) -> bool:
        """Whether nothing changed. A lone beam is too often silent for its silence to count."""
        has_beams = len(self.before_mm) > 1
        is_same = np.allclose(self.before_mm, self.after_mm, 0, SAME_MM, equal_nan=has_beams)
        return is_same and abs(self.felt_rad) < TURNED_RAD


def _does_nothing(pulses: list[_Pulse]) -> bool:
    """Whether a side is still both ways. A wall may hold a sound side, but only one way."""
    if len(pulses[0].before_mm) == 1:  # no second beam can show that a change is a stray echo
        return all(pulse.is_still for pulse in pulses)
    return any(pulse.is_still for pulse in pulses) and not any(p.has_turned for p in pulses)


def try_moving(device: Device, profile: Profile, on_test: Callable[[], object]) -> Finding | None:
    """Test a robot that has lost its place. Return None if that shows nothing."""
    if profile.odometer.counts_travel or not device.can(Ability.TEST_MOVES):
        return None
    on_test()
    try:
        device.arm(profile)  # without what this run learned, perhaps of a robot already at fault
        return _MotionTest(RawMoves(device, needs_gyro=False), profile).run()
    except RobotFault:
        return None


class _MotionTest:
    def __init__(self, raw: RawMoves, profile: Profile) -> None:
        self._raw, self._profile = raw, profile
        self._full_volts = profile.drive.max_motor_volts + profile.driver.drop_volts
        self._turn_s = SPIN_S if profile.chassis.steers else SKID_S
        self._listen()

    def run(self) -> Finding | None:
        profile, full = self._profile, self._full_volts
        left, right = (ROLL_EFFORT * volts for volts in profile.odometer.reckoning().volts)
        least_mm = LEAST_ROLL * ROLL_S * profile.driver.cruise_mm_s
        if not self._finds_a_wall():
            return Finding.DEAF
        # On two wheels, a swing about a jammed one may sound like a roll, so this comes first.
        if profile.chassis.steers and (still_side := self._still_side()):
            return still_side
        for _ in range(ROLL_TRIES):
            rolled_mm = self._roll_mm(left, right, ROLL_S)
            spin = self._pulse(-full, full, self._turn_s)
            if not spin.has_turned:  # a wall may be in the way
                spin = self._pulse(full, -full, self._turn_s)
            if not (math.isnan(rolled_mm) and self._finds_a_wall()):
                break
        if profile.gyro and spin.is_heard_to_turn and abs(spin.felt_rad) < UNFELT_RAD:
            return Finding.UNFELT
        rolls = rolled_mm > least_mm
        if not (rolls or profile.chassis.steers) and (still_side := self._still_side()):
            return still_side
        # A quick spin may end at a wall that sounds the same.
        if spin.has_turned or (rolls and profile.chassis.steers):
            return Finding.SOUND if rolls else Finding.WEAK if rolled_mm < least_mm else None
        pushed_mm = rolled_mm if rolls else self._roll_mm(full, full, ROLL_S / 2)
        if spin.is_still and pushed_mm < SAME_MM and not rolled_mm > SAME_MM:
            return Finding.HELD
        if (rolled_mm if math.isnan(pushed_mm) else pushed_mm) < least_mm:
            return Finding.WEAK
        return None if profile.chassis.steers else Finding.CANNOT_TURN

    def _finds_a_wall(self) -> bool:
        """Spin a little at a time until some wall answers, as no change shows without one."""
        for _ in range(SEARCH_SPINS):
            if np.isfinite(self._ranges_mm).any():
                break
            self._pulse(-self._full_volts, self._full_volts, self._turn_s)
        return bool(np.isfinite(self._ranges_mm).any())

    def _roll_mm(self, left_volts: float, right_volts: float, seconds: float) -> float:
        """Drive out and back, and return how far. NaN if the two ways do not show one distance."""
        if math.isnan(self._ranges_mm[-1]):
            return math.nan
        way = 1 if self._ranges_mm[-1] > ROOM_AHEAD_MM else -1
        out, back = (self._pulse(w * left_volts, w * right_volts, seconds) for w in (way, -way))
        mm, back_mm = way * out.nearer_mm, -way * back.nearer_mm
        most_mm = MOST_ROLL * ROLL_S * self._profile.driver.cruise_mm_s
        agree = abs(mm - back_mm) < max(SAME_MM, mm / 4) and -SAME_MM < mm < most_mm
        return mm if agree and abs(out.felt_rad) < TURNED_RAD else math.nan

    def _still_side(self) -> Finding | None:
        """Drive each side alone, out and back. Name the one that does nothing, if only one does."""
        if not self._finds_a_wall():
            return None
        volts = self._full_volts, -self._full_volts
        left = [self._pulse(way, 0, SKID_S) for way in volts]
        right = [self._pulse(0, way, SKID_S) for way in volts]
        left_fails, right_fails = (
            _does_nothing(own) and any(pulse.has_turned for pulse in other)
            for own, other in ((left, right), (right, left))
        )
        if left_fails == right_fails:
            return None
        return Finding.LEFT_STILL if left_fails else Finding.RIGHT_STILL

    def _pulse(self, left_volts: float, right_volts: float, seconds: float) -> _Pulse:
        mark, before_mm = self._raw.mark, self._ranges_mm
        self._raw.power(left_volts, right_volts, seconds)
        self._raw.watch(COAST_S)
        felt_rad = self._raw.since(mark).felt_turn_rad
        self._listen()
        return _Pulse(before_mm, self._ranges_mm, felt_rad)

    def _listen(self) -> None:
        self._ranges_mm: Floats = np.array([*self._raw.device.ranges_at_rest().values()])
