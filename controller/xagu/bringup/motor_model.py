"""With no encoders, only the walls can say what the motors do."""

import math
from collections.abc import Iterator

import numpy as np

from xagu.bringup.driver import check_driver
from xagu.bringup.encoders import check_encoders
from xagu.bringup.gyro import check_gyro
from xagu.bringup.servo import check_servo
from xagu.bringup.steps import check_sensors, gentle_volts, mirroring
from xagu.bringup.verdicts import Hands, Step, Verdict
from xagu.device.raw import RawMoves
from xagu.device.shuffle import Shuffle
from xagu.robot.parts.part import Floats
from xagu.robot.profile import Profile
from xagu.robot.schema import SIDES, WHEELS

LEAST_MOVES, MOST_MOVES = 8, 20
STEP_MM = 70
SLANT_RAD = math.radians(8)
SURE_ODDS = 0.9
WATCH_S = 1.0


def _by_eye(profile: Profile) -> bool:
    """To a fixed lone sonar a left turn sounds like a right one, and a car has no room to guess."""
    return profile.ranger.looks_round or not profile.chassis.steers


def _motors_by_eye(raw: RawMoves, hands: Hands | None) -> Iterator[Verdict]:
    if not _by_eye(raw.profile):
        return
    if hands is None:
        yield Verdict("motors", None, "nobody is here to watch them turn")
        return
    turned, signs = [], np.zeros(2)
    for channel in range(2):
        hands.watch_wheels()
        volts = gentle_volts(raw.profile, channel)
        raw.power(volts * (channel == 0), volts * (channel == 1), WATCH_S)
        turned.append(side := hands.wheel_that_turned())
        signs[channel] = 0 if side is None else 1 if hands.turned_forward(side) else -1
    yield from _verdicts(raw.profile, turned[0] == 1, signs, float(turned[0] != turned[1]))


def _motors_by_sonar(raw: RawMoves, hands: Hands | None) -> Iterator[Verdict]:
    if _by_eye(raw.profile):
        return
    if hands:
        hands.put_in_cell()
    swapped, signs, odds = find_wiring(raw)
    # Stray echoes now and then make it lose itself, which looks the same as two dead motors.
    if hands and not signs.any():
        hands.put_in_cell()
        if (again := find_wiring(raw))[1].all():
            swapped, signs, odds = again
    yield from _verdicts(raw.profile, swapped, signs, odds)


def _verdicts(profile: Profile, swapped: bool, signs: Floats, odds: float) -> Iterator[Verdict]:
    for dead in np.flatnonzero(signs == 0):
        yield Verdict(f"{SIDES[dead]} motor", False, "it does not turn; check its wires and power")
    if not signs.all():
        return
    if odds < SURE_ODDS:
        yield Verdict("motors", False, "it is not clear how they turn; check their wires")
        return
    if swapped:
        yield Verdict(
            "motors",
            False,
            "left and right are swapped",
            profile.swap(WHEELS, profile.driver.keys),
        )
        signs = signs[::-1] * mirroring(profile, "motor_reversed")
    for side, name, wheel, sign in zip(SIDES, WHEELS, profile.wheels, signs, strict=True):
        if sign < 0:
            cure = {f"{name}.motor_reversed": not wheel.motor_reversed}
            yield Verdict(f"{side} motor", False, "it is reversed: it runs backwards", cure)
        else:
            yield Verdict(f"{side} motor", True, "it runs forwards")


def find_wiring(raw: RawMoves) -> tuple[bool, Floats, float]:
    """Shuffle to and fro, aslant, until one way of being wired explains the echoes."""
    shuffle, outward = Shuffle(raw, any_wiring=True), True
    for moves in range(MOST_MOVES):
        ahead_mm, left_mm, heading_rad = shuffle.particles.pose
        outward = ahead_mm < (0.15 if outward else -0.05) * raw.profile.maze.cell_mm
        aim_rad = SLANT_RAD * (1 if (left_mm < 0) == outward else -1)
        turn_rad = math.remainder(aim_rad - heading_rad, math.tau)
        if abs(turn_rad) > 2 * SLANT_RAD:
            shuffle.move(0, turn_rad)
        else:
            shuffle.move(STEP_MM if outward else -STEP_MM, turn_rad)
        if moves >= LEAST_MOVES and shuffle.particles.wiring()[2] > 0.995:
            break
    return shuffle.particles.wiring()


STEPS: list[Step] = [check_driver, _motors_by_eye, check_sensors, check_servo, check_gyro]
SLOT_STEPS: list[Step] = [check_driver, check_encoders, *STEPS[1:]]
FLOOR_STEPS: list[Step] = [_motors_by_sonar]
