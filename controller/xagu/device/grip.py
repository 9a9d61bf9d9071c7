"""Measuring the tyres' grip on the day's floor.

Facing a wall, the robot backs away harder than tyres can bear, and then creeps to where the wall
looks as it did. What its wheels counted beyond that is how far they slid.
"""

import math
from typing import NamedTuple

import numpy as np

from xagu.device.device import Device
from xagu.protocol.messages import Nudge, wrapped
from xagu.protocol.settings import Beam

LAUNCH_MM_S2, LAUNCH_MM_S = 9000, 600
LAUNCH_CELLS = 1
CREEP_MM_S = 200
MOST_SLIDE_MM = 50  # it first comes back this much short
CLOSE_MM, MOST_CREEPS = 2, 6
CREEP_SHARE = 0.75  # of what the sensors say is left, as a dull wall looks further off


class _Look(NamedTuple):
    ranges_mm: tuple[float, float]  # of the front pair
    counts: tuple[int, ...]


def measure_grip(device: Device, pose: tuple[float, ...]) -> float | None:
    """In mm/s^2, or None if it could not tell. It ends about where it began, armed afresh.

    It rests at `pose` in its cell, facing a wall, with a passage behind it.
    """
    profile, first = device.profile, _look(device)
    if math.isnan(sum(first.ranges_mm)):
        return None
    back_mm = LAUNCH_CELLS * profile.maze.cell_mm
    device.perform(Nudge(-back_mm, 0, LAUNCH_MM_S, launch_mm_s2=LAUNCH_MM_S2))
    short_mm = -_counted_mm(device, first, _look(device)) - MOST_SLIDE_MM
    for _ in range(MOST_CREEPS):
        device.perform(Nudge(short_mm, 0, CREEP_MM_S))
        last = _look(device)
        left_mm, right_mm = np.nan_to_num(np.subtract(last.ranges_mm, first.ranges_mm))
        gap_mm = float(left_mm + right_mm) / 2
        if abs(gap_mm) < CLOSE_MM:
            break
        short_mm = min(CREEP_SHARE * gap_mm, MOST_SLIDE_MM)
    left, right = list(profile.sensors.values())[Beam.FRONT :]
    turned_rad = float(left_mm - right_mm) / (left.left_mm - right.left_mm)
    device.arm(profile, (pose[0] - gap_mm, pose[1], pose[2] + turned_rad))
    slid_mm = -_counted_mm(device, first, last) - gap_mm
    # The body takes longer than the wheels to reach their speed, and falls that far behind.
    return 1 / (1 / LAUNCH_MM_S2 + 2 * max(0, slid_mm) / LAUNCH_MM_S**2)


def _look(device: Device) -> _Look:
    ranger, readings = device.profile.ranger, device.wait_for_readings(3)[1:]
    values = ranger.values(np.mean([reading.sensors for reading in readings], axis=0))
    left_mm, right_mm = ranger.ranges_mm(values)[Beam.FRONT :]
    return _Look((float(left_mm), float(right_mm)), readings[-1].counts)


def _counted_mm(device: Device, before: _Look, after: _Look) -> float:
    profile = device.profile
    return sum(
        wrapped(b - a) / profile.counts_per_mm(wheel) * (-0.5 if wheel.encoder_reversed else 0.5)
        for a, b, wheel in zip(before.counts, after.counts, profile.wheels, strict=True)
    )
