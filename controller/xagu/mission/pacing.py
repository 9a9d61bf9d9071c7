"""How fast to race next, by how the last race went and by the grip that was measured."""

import math
from collections.abc import Sequence
from itertools import pairwise

from xagu.errors import BadInput
from xagu.mission.orders import Race
from xagu.planning.line import ROOM
from xagu.robot.profile import FASTEST, Profile

# Drag takes some of the measured grip. Past this share of the rest, the inner tyre lets go.
DRAG_MM_S2, USABLE_GRIP = 750, 0.88
SLOWEST = 0.6  # that a slippery floor is allowed to make it
# Shares of the room that its line leaves. It gains speed below the first, and loses it past both.
STEADY, WIDE = 0.42, 0.6
GAIN, MOST_STEP, BACK_STEP = 0.4, 0.08, 0.04  # of speed, for each share in hand, and in one race
LAGGING_MM = 4  # that a wheel falls behind, when its motor has no more to give


def grip_speed(profile: Profile, grip_mm_s2: float | None) -> float:
    """The highest that the floor allows."""
    if grip_mm_s2 is None:
        return FASTEST if not profile.cornering_mm_s2 else 1 + MOST_STEP
    usable = math.sqrt(USABLE_GRIP * max(0, grip_mm_s2 - DRAG_MM_S2) / profile.cornering_mm_s2)
    return round(min(FASTEST, max(SLOWEST, usable)), 2)


def next_speed(profile: Profile, races: Sequence[Race], highest: float) -> tuple[float, str | None]:
    """With the reason, if something holds it back."""
    last = races[-1]
    if profile.odometer.has_one_speed:
        return last.speed, "a robot with no two-wire encoders has one speed"
    if last.seconds is None or last.upset:
        return max(SLOWEST, last.speed - BACK_STEP), "something upset the race before"
    cell_mm, body_mm = profile.maze.cell_mm, profile.body.width_mm
    room_mm = ROOM * cell_mm if profile.cornering_mm_s2 else profile.half_width_mm - body_mm / 2
    share = last.stray_mm / room_mm
    strayed = f"it came {last.stray_mm} mm off its line, which leaves it {room_mm:.0f} mm of room"
    if share > WIDE:
        return round(max(SLOWEST, last.speed - BACK_STEP), 2), strayed
    if last.lag_mm >= LAGGING_MM:
        return last.speed, "its motors could not keep up with more"
    # What made it slow down once will do so again.
    if any(b.speed < a.speed for a, b in pairwise(races)):
        return last.speed, "a faster race had not gone to plan"
    if share >= STEADY:
        return last.speed, strayed
    speed = round(last.speed + min(MOST_STEP, GAIN * (STEADY - share)), 2)
    if speed >= highest:
        limit = "its tyres have no grip to spare" if highest < FASTEST else "it is at the top speed"
        return max(last.speed, highest), limit
    try:
        profile.at_speed(speed)
    except BadInput:
        return last.speed, "the board could not count its encoders any faster"
    return speed, None
