"""Checking a robot's wiring with its wheels in the air, and working out the cure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from xagu.errors import RobotFault
from xagu.protocol.messages import Power
from xagu.robot.profile import WHEELS, Changes, Profile
from xagu.setup.rig import TICK_S, Floats, Rig
from xagu.setup.warm_up import RUN_GAIN_SPREAD, WarmUp, listen

SIDES = ("left", "right")
HAND_MM = 60
PULSE_S = 0.1
SURE_ODDS = 0.9
LEAST_COUNTS = 8
TURN_TOLERANCE = 0.15
MOTOR_KEYS = ("pwm_pin", "direction_pins")
ENCODER_KEYS = ("encoder_pins",)


class Hands(Protocol):
    """Whoever holds the robot. Each call returns when the thing has been done."""

    def lift(self) -> None: ...

    def put_in_cell(self) -> None: ...

    def turn_wheel(self, side: int) -> None:
        """Once round, forward."""

    def cover(self, sensor: str) -> None:
        """And uncover the one before."""


@dataclass(frozen=True)
class Verdict:
    part: str
    passed: bool | None  # None if it could not be tried
    words: str
    cure: Changes = field(default_factory=dict)


def bring_up(rig: Rig, hands: Hands | None) -> Iterator[Verdict]:
    """Each cure is tried on the robot at once, so that one fault does not hide the next."""
    if hands:
        hands.lift()
    # Nothing moves until STOP has been seen to work.
    steps = [_stop_at_rest, _battery, _encoders, _motors, _stop_in_motion, _sensors]
    if not rig.profile.has_encoders:
        steps = [_stop_at_rest, _battery, _sensors, _motors_by_sonar]
    broken = False
    for step in steps:
        if broken and step is _motors_by_sonar:
            yield Verdict("motors", None, "they are tried on the floor, once all else is right")
            return
        for verdict in step(rig, hands):
            yield verdict
            broken |= verdict.passed is False and not verdict.cure
            if verdict.cure:
                rig.arm(rig.profile.changed(verdict.cure))


def _stop(rig: Rig) -> None:
    if not rig.link.stop():
        raise RobotFault(
            "the board did not confirm STOP, so it is not safe to go on; check the link"
        )


def _stop_at_rest(rig: Rig, hands: Hands | None) -> Iterator[Verdict]:
    _stop(rig)
    rig.arm(rig.profile)
    yield Verdict("STOP", True, "the board confirms it")


def _battery(rig: Rig, hands: Hands | None) -> Iterator[Verdict]:
    battery = rig.profile.battery
    rig.watch(0.5)
    volts = rig.state.battery_mv / 1000 if rig.state else 0
    if battery.pin is None:
        yield Verdict("battery", None, f"it has no pin, so {battery.volts:g} V is assumed")
    elif volts < max(battery.low_volts, 0.6 * battery.volts):
        yield Verdict("battery", False, f"{volts:.1f} V is low; charge it, and switch it on")
    elif volts > 1.25 * battery.volts:
        yield Verdict("battery", False, f"{volts:.1f} V is too high; check battery.divider")
    else:
        yield Verdict("battery", True, f"{volts:.1f} V")


def _encoders(rig: Rig, hands: Hands | None) -> Iterator[Verdict]:
    if hands is None:
        yield Verdict("encoders", None, "nobody is here to turn the wheels by hand")
        return
    turns = []
    for side in range(2):
        mark = rig.mark
        hands.turn_wheel(side)
        rig.watch(0)
        turns.append(rig.since(mark).travel)
    counts, profile = np.array(turns), rig.profile
    if _crossed(counts):
        yield Verdict(
            "encoders", False, "left and right are swapped", profile.swap(WHEELS, ENCODER_KEYS)
        )
        counts = counts[:, ::-1] * _mirroring(profile, "encoder_reversed")
    for side, name in enumerate(WHEELS):
        part, wheel, counted = (
            f"{SIDES[side]} encoder",
            rig.profile.wheels[side],
            counts[side, side],
        )
        round_mm = math.pi * profile.drive.wheel_mm
        ratio = abs(counted) / (profile.counts_per_mm(wheel) * round_mm)
        if abs(counted) < LEAST_COUNTS:
            yield Verdict(part, False, "it does not count; check its power and its two wires")
            continue
        if counted < 0:
            cure: Changes = {f"{name}.encoder_reversed": not wheel.encoder_reversed}
            yield Verdict(part, False, "it is reversed: it counts backwards", cure)
        if abs(ratio - 1) > TURN_TOLERANCE:
            cure = {f"{name}.counts_per_mm": round(float(abs(counted)) / round_mm, 3)}
            how = "double" if abs(ratio - 2) < 2 * TURN_TOLERANCE else f"{ratio:.2f} times"
            yield Verdict(part, False, f"it counts {how} what the profile says", cure)
        elif counted > 0:
            yield Verdict(part, True, f"{counted:.0f} counts a turn")


def _motors(rig: Rig, hands: Hands | None) -> Iterator[Verdict]:
    def run_each(way: int) -> Floats:
        rows = []
        for side in range(2):
            volts = way * _test_volts(rig.profile, side)
            mark = rig.mark
            rig.power(volts * (side == 0), volts * (side == 1), 0.25)
            rig.watch(0.5)
            rows.append(rig.since(mark).travel * way)
        return np.array(rows)

    forward, backward = run_each(1), run_each(-1)
    # With the encoders untried, a motor cannot be told from its encoder, so nothing is cured.
    suspect = "motor" if hands else "motor or encoder"
    if _crossed(forward):
        cure = rig.profile.swap(WHEELS, MOTOR_KEYS) if hands else {}
        yield Verdict(
            "motors" if hands else "motors or encoders", False, "left and right are swapped", cure
        )
        mirroring = _mirroring(rig.profile, "motor_reversed")
        forward, backward = forward[::-1] * mirroring, backward[::-1] * mirroring
    for side, name in enumerate(WHEELS):
        part, ahead, back = f"{SIDES[side]} {suspect}", forward[side, side], backward[side, side]
        if max(abs(ahead), abs(back)) < LEAST_COUNTS:
            yield Verdict(
                part, False, "no turning was counted; check its wires and the driver's power"
            )
        elif min(abs(ahead), abs(back)) < LEAST_COUNTS or ahead * back < 0:
            yield Verdict(part, False, "it turns only one way; check its direction wires")
        elif ahead < 0:
            cure = {f"{name}.motor_reversed": not rig.profile.wheels[side].motor_reversed}
            yield Verdict(part, False, "it is reversed: it runs backwards", cure if hands else {})
        else:
            yield Verdict(f"{SIDES[side]} motor", True, "it turns both ways")


def _motors_by_sonar(rig: Rig, hands: Hands | None) -> Iterator[Verdict]:
    """With no encoders, only the walls can say what the motors do."""
    if hands:
        hands.put_in_cell()
    if idle := [side for index, side in enumerate(SIDES) if not _pivots(rig, index)]:
        for side in idle:
            yield Verdict(f"{side} motor", False, "it does not turn; check its wires and power")
        return
    profile, warm_up = rig.profile, WarmUp(rig, RUN_GAIN_SPREAD, any_wiring=True)
    swapped, signs, odds = warm_up.find_wiring()
    rig.arm(profile)
    if odds < SURE_ODDS:
        yield Verdict("motors", False, "the walls do not tell how they turn; check their wires")
        return
    if swapped:
        yield Verdict(
            "motors", False, "left and right are swapped", profile.swap(WHEELS, MOTOR_KEYS)
        )
        signs = signs[::-1] * _mirroring(profile, "motor_reversed")
    for side, name, wheel, sign in zip(SIDES, WHEELS, profile.wheels, signs, strict=True):
        if sign < 0:
            cure = {f"{name}.motor_reversed": not wheel.motor_reversed}
            yield Verdict(f"{side} motor", False, "it is reversed: it runs backwards", cure)
        else:
            yield Verdict(f"{side} motor", True, "it runs forwards")


def _pivots(rig: Rig, side: int) -> bool:
    """Whether pulses on one motor change the echoes. It pulses back again afterwards."""
    before, volts = listen(rig), _test_volts(rig.profile, side) * np.eye(2)[side]
    for pulses in range(1, 6):
        rig.power(volts[0], volts[1], PULSE_S)
        moved = bool((np.abs(np.nan_to_num(listen(rig)) - before) > 15).any())
        if moved or pulses == 5:
            for _ in range(pulses):
                rig.power(-volts[0], -volts[1], PULSE_S)
                rig.watch(0.2)
            break
    return moved


def _stop_in_motion(rig: Rig, hands: Hands | None) -> Iterator[Verdict]:
    left, right = (_test_volts(rig.profile, side) for side in range(2))
    rig.link.send(Power((left, right), round(2.5 / TICK_S)))
    rig.watch(0.15)
    _stop(rig)
    with rig.link.ignoring_faults():
        rig.watch(1.2)
        still = np.abs(rig.watch(0.3).travel).max() < LEAST_COUNTS
    rig.arm(rig.profile)
    if not still:
        raise RobotFault("a wheel went on turning after STOP; switch off, and check the PWM wires")
    yield Verdict("STOP", True, "it stops running motors")


def _sensors(rig: Rig, hands: Hands | None) -> Iterator[Verdict]:
    profile = rig.profile
    names = list(profile.sensors)
    if hands is None:
        for name, sees in zip(names, _nearness(rig) > 0.1, strict=True):
            words = "it sees something" if sees else "it sees nothing, and nobody is here to try it"
            yield Verdict(f"{name} sensor", True if sees else None, words)
        return
    bare, answering = _nearness(rig), {}
    for name in names:
        hands.cover(name)
        gained = _nearness(rig) - bare
        answering[name] = names[gained.argmax()] if gained.max() > 0.2 else None
    keys = ("trigger_pin", "echo_pin") if profile.sonar else ("pin", "emitter_pin")
    for name, answer in answering.items():
        if answer == name:
            yield Verdict(f"{name} sensor", True, "it sees a hand")
        elif answer is None or answering[answer] != name:
            found = f"the {answer} sensor answers instead" if answer else "it sees nothing"
            yield Verdict(f"{name} sensor", False, f"{found}; check its power and its two pins")
        elif names.index(name) < names.index(answer):
            pair = f"{profile.sensor_section}.{name}", f"{profile.sensor_section}.{answer}"
            yield Verdict(
                "sensors", False, f"{name} and {answer} are swapped", profile.swap(pair, keys)
            )


def _nearness(rig: Rig) -> Floats:
    """For each sensor, about 1 with a hand at HAND_MM, and 0 with nothing there."""
    rig.watch(0.2)
    readings = rig.watch(0.5).sensors
    if rig.profile.infrared:
        usual = [sensor.faintness(HAND_MM) ** -2 for _, sensor in rig.profile.infrared]
        readings = readings / usual
    else:
        readings = np.nan_to_num(HAND_MM / readings)
    nearness: Floats = np.median(readings, axis=0)
    return nearness


def _test_volts(profile: Profile, side: int) -> float:
    """Well above the dead band, but slow enough to be harmless on the floor."""
    wheel = profile.wheels[side]
    return 1.7 * wheel.dead_band_volts + 120 / wheel.mm_s_per_volt


def _crossed(counts: Floats) -> bool:
    """Whether each side's doing showed on the other side's encoder."""
    return bool(
        min(abs(counts[0, 1]), abs(counts[1, 0])) > max(LEAST_COUNTS, *np.abs(np.diag(counts)))
    )


def _mirroring(profile: Profile, key: str) -> int:
    """-1 if the two sides are meant to be wired opposite ways round."""
    return 1 if getattr(profile.left_wheel, key) == getattr(profile.right_wheel, key) else -1
