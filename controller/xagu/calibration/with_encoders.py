"""Calibrates a robot that has two-wire encoders: its wheels, track, sensors and motors."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from xagu.calibration import infrared_survey, range_survey
from xagu.calibration.fitting import gyro_findings
from xagu.calibration.motor_response import Motor, measure_motors
from xagu.calibration.odometry import Odometry, estimate_scales, measure_track, wake_wheels
from xagu.device.raw_moves import RawMoves
from xagu.robot.schema import WHEELS, Finding

SPIN_PLACE = 0.04  # of a cell ahead of its centre, to keep clear of the back wall
UNWIND_DEG_S = 240


def calibrate(raw: RawMoves, announce: Callable[[str], None]) -> list[Finding]:
    """Run the procedure, and return its findings."""
    given = raw.profile
    survey = range_survey.SURVEY if given.ranger.measures_distance else infrared_survey.SURVEY
    raw.device.link.sample_quickly()
    corridor = raw.watch(0.3).sensors.mean(axis=0)
    announce("waking the wheels")
    mended = wake_wheels(raw)
    findings = [Finding(key, value, "it counted backwards") for key, value in mended.items()]
    raw.arm(given.changed(mended))

    announce("moving away from the back wall")
    odometry, pose = estimate_scales(raw, survey)
    place_mm = SPIN_PLACE * given.maze.cell_mm
    odometry.move(place_mm - pose[0], -pose[2])
    announce("spinning until the view repeats")
    spin_counts, mark = odometry.counts, raw.mark
    measure_track(odometry, survey)
    spin = raw.since(mark)
    felt_share = spin.felt_turn_rad / float(odometry.headings(spin.travel))
    findings += gyro_findings(given, felt_share, "from the same spin as the track")
    # The spin has measured angles but not lengths, and the profile's track is the better guess.
    stretch = given.drive.track_mm / odometry.track_mm
    odometry.rescale(stretch)
    # Back by the way that it came, so that an error in the track cancels.
    odometry.spin(float(odometry.headings(spin_counts)) - odometry.heading, UNWIND_DEG_S)
    odometry.move((place_mm - given.start_mm) * (1 - stretch))

    announce("measuring the cell")
    sensors, length_quality = survey.measure(odometry, np.array([place_mm, pose[1], 0]), corridor)
    announce("timing the motors")
    motors = measure_motors(odometry)

    turn_quality = "from a spin that brought the same view back"
    findings.append(Finding("drive.track_mm", round(odometry.track_mm, 2), turn_quality))
    return [*findings, *_drive_findings(odometry, motors, length_quality), *sensors]


def _drive_findings(
    odometry: Odometry, motors: list[Motor], length_quality: str
) -> Iterator[Finding]:
    profile = odometry.raw.profile
    for name, motor, scale in zip(WHEELS, motors, map(float, odometry.scales), strict=True):
        quality = f"predicts the volts to within {motor.misfit:.1%}"
        ratio = scale / profile.counts_per_mm(getattr(profile, name))
        remark = f"it counts {ratio:.2f} times as fast; " if abs(ratio - 1) > 0.15 else ""
        yield Finding(f"{name}.counts_per_mm", round(scale, 4), remark + length_quality)
        yield Finding(f"{name}.mm_s_per_volt", round(motor.straight.mm_s_per_volt, 1), quality)
        yield Finding(f"{name}.dead_band_volts", round(motor.dead_band_volts, 2), quality)
    for key, lags_s in (
        ("drive.lag_s", [motor.straight.lag_s for motor in motors]),
        ("drive.turn_lag_s", [motor.spinning.lag_s for motor in motors]),
    ):
        quality = f"time to respond; the wheels differ by {np.ptp(lags_s) * 1000:.0f} ms"
        yield Finding(key, round(float(np.mean(lags_s)), 3), quality)
    rate = math.degrees(sum(motor.spinning.mm_s_per_volt for motor in motors) / odometry.track_mm)
    yield Finding("drive.turn_deg_s_per_volt", round(rate), "from both motors")
