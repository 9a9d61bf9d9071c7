"""What a pair of front sensors say of the wall that a robot faces at rest."""

from typing import NamedTuple

import numpy as np

from xagu.device.device import Device
from xagu.protocol.settings import Beam
from xagu.robot.parts.part import Floats


class Facing(NamedTuple):
    """NaN for what a sensor that sees nothing would tell."""

    gap_mm: float  # from the middle of the axle
    turned_rad: float  # to the left of square
    counts: tuple[int, ...]  # of the encoders


def ranges_at_rest(device: Device) -> Floats:
    """From fresh readings. NaN where a sensor sees nothing."""
    ranger, readings = device.profile.ranger, device.wait_for_readings(3)[1:]
    return ranger.ranges_mm(ranger.values(np.mean([each.sensors for each in readings], axis=0)))


def look_ahead(device: Device) -> Facing:
    ranger, ranges_mm = device.profile.ranger, ranges_at_rest(device)[Beam.FRONT :]
    left, right = (
        complex(*sensor.mounting[:2]) + complex(*sensor.mounting[2:]) * mm
        for sensor, mm in zip([*ranger.sensors.values()][Beam.FRONT :], ranges_mm, strict=True)
    )
    turned_rad = float(np.angle(1j / (left - right))) if left != right else 0.0
    gap_mm = (left * np.exp(1j * turned_rad)).real
    return Facing(float(gap_mm), turned_rad, device.readings[-1].counts)
