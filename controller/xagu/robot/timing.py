"""A robot's pace, as its firmware will drive it."""

import math

from xagu.protocol.messages import BEND_UNITS_PER_CELL, TICK_US
from xagu.protocol.settings import (
    ARC_HOLD,
    ARC_RAMP,
    NO_PIN,
    WIDEST_ARC_CELLS,
    Beam,
    Settings,
)
from xagu.robot.pace import Pace

SETTLE_S = 4 * TICK_US / 1e6  # to come to rest, after a straight or a spin


def spin_s(settings: Settings, look_s: float, quarters: int) -> float:
    """With the stops on either side of it, and the look at the walls afterwards."""
    rim = Pace(
        math.pi / 2 / settings.rad_per_mm, settings.spin_mm_s, settings.acceleration_mm_s2, 0, 0
    )
    return rim.straight_s(quarters, first=True, last=True) + 2 * SETTLE_S + look_s


def pace_of(
    settings: Settings, look_s: float, top_mm_s: float, open_ground_mm_s: float = math.inf
) -> Pace:
    straights = (
        settings.cell_mm,
        top_mm_s,
        settings.acceleration_mm_s2,
        min(top_mm_s, open_ground_mm_s),
    )
    if settings.servo.pin != NO_PIN:
        return Pace(*straights, spin_s(settings, look_s, 1), cell_stop_s=look_s)
    if all(sensor.input_pin == NO_PIN for sensor in settings.sensors[: Beam.FRONT]):
        quarter_s = spin_s(settings, look_s, 1)
        return Pace(*straights, quarter_s, cell_stop_s=4 * quarter_s)
    if not settings.arc_mm_s:
        return Pace(*straights, spin_s(settings, look_s, 1))
    cell_mm = settings.cell_mm
    arc_mm = (2 * ARC_RAMP + ARC_HOLD) * cell_mm / BEND_UNITS_PER_CELL
    turn_mm_s = min(top_mm_s, settings.arc_mm_s)
    return Pace(*straights, arc_mm / turn_mm_s, turn_mm_s, WIDEST_ARC_CELLS * cell_mm)
