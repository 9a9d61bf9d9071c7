"""Infrared readings change with the walls and the room, so each run takes its own level."""

import math
from statistics import fmean

from xagu.protocol.messages import PULSES_PER_TICK, Readings
from xagu.protocol.settings import Eye
from xagu.robot.profile import Profile

# Two walls say little about the rest, so a small difference is put down to those two.
USUAL_SPREAD = 1.15
MOST_CHANGE = 3.0
MOST_LOPSIDED = 2.8


def relevelled(profile: Profile, readings: list[Readings]) -> Profile:
    """`readings` are from the start. Without a wall on each side, the profile stands."""
    if not profile.infrared or not readings:
        return profile
    levels = []
    for eye, sensor in ((Eye.LEFT, profile.infrared.left), (Eye.RIGHT, profile.infrared.right)):
        gap_mm = profile.half_width_mm - abs(sensor.left_mm)
        expected = sensor.faintness(gap_mm / abs(math.sin(math.radians(sensor.angle_deg)))) ** -2
        levels.append(
            max(1.0, fmean(r.sensors[eye] for r in readings) / PULSES_PER_TICK) / expected
        )
    level = fmean(side**-0.5 for side in levels) ** -2  # being off centre cancels in this mean
    change = abs(math.log(level)) - math.log(USUAL_SPREAD)
    if max(levels) > MOST_LOPSIDED * min(levels) or not 0 < change < math.log(MOST_CHANGE):
        return profile
    factor = math.exp(math.copysign(change, level - 1))
    return profile.changed(
        {
            f"infrared.{name}.curve": [(mm, counts * factor) for mm, counts in sensor.curve]
            for name, sensor in profile.infrared
        }
    )
