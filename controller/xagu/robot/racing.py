"""How a profile's robot handles on a racing line."""

import cmath
import math
from statistics import fmean

from xagu.robot.handling import Handling, Shape
from xagu.robot.profile import Profile

HEAVY_ENDS = 1.2  # its inertia over an even slab's, as batteries and sensors sit at the ends
PLANNED_POWER = 0.85  # the rest is for steering, and for a motor that is weaker than its profile
MOST_CORNERS = 16


def shape_of(profile: Profile) -> Shape:
    outline = profile.body.outline
    return Shape(
        profile.maze.cell_mm,
        profile.maze.wall_mm,
        tuple(complex(*corner) for corner in outline[:: -(-len(outline) // MOST_CORNERS)]),
        tuple(
            (complex(s.forward_mm, s.left_mm), cmath.rect(1, math.radians(s.angle_deg)))
            for name, s in profile.sensors.items()
            if name.startswith("front")
        ),
    )


def handling_of(profile: Profile, battery_volts: float = 0) -> Handling:
    """With no `battery_volts`, the profile's."""
    body, drive, motion = profile.body, profile.drive, profile.motion
    length_mm = body.nose_mm + body.tail_mm
    # As an even slab, about its axle.
    gyration_mm2 = (length_mm**2 + body.width_mm**2) / 12 + (length_mm / 2 - body.tail_mm) ** 2
    most_volts = drive.max_motor_volts + profile.driver.drop_volts
    volts = PLANNED_POWER * min(battery_volts or profile.battery.volts, most_volts)
    free_mm_s = fmean(w.mm_s_per_volt * (volts - w.dead_band_volts) for w in profile.wheels)
    return Handling(
        shape_of(profile),
        profile.cornering_mm_s2,
        HEAVY_ENDS * gyration_mm2 / (profile.chassis.track_mm / 2),
        motion.acceleration_mm_s2,
        motion.race_mm_s,
        max(free_mm_s, motion.search_mm_s),
        drive.lag_s,
    )
