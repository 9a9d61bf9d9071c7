"""The body on the floor: tyres that slip, and walls that stop it."""

import cmath
import math
from random import Random

from xagu.maze.geometry import Pose
from xagu.robot.profile import Profile
from xagu_sim.world.arena import Arena
from xagu_sim.world.errors import Errors, spread
from xagu_sim.world.hull import Hull

GRIP_MM_S2 = 6000.0
CREEP = 0.04  # the share by which a tyre slips, along or sideways, just before it slides
SCRUB = 0.02  # the noise in each step of a turn
SQUARING_MM_S = 150
SQUARING_DEG = 20
CLEAR_MM = 2.0  # a new contact is counted only after a gap this wide


class Chassis:
    def __init__(self, profile: Profile, arena: Arena, errors: Errors, random: Random) -> None:
        self.place = 0j
        self.heading_rad = 0.0
        self.contacts = 0
        self._profile, self._arena, self._errors, self._random = profile, arena, errors, random
        self._hull = Hull(profile.body, arena)
        self._track_mm = profile.drive.track_mm * (1 + spread(random, errors.track))
        self._left_mm_s = self._right_mm_s = self._sideways_mm_s = 0.0
        self._free_mm = 0.0  # how far any part of it may move before walls need checking
        self._touching = True

    @property
    def facing(self) -> complex:
        return cmath.rect(1, self.heading_rad)

    def put(self, pose: Pose) -> None:
        """By hand, with its tail against the wall behind. That is no contact."""
        errors, random = self._errors, self._random
        self.heading_rad = math.pi / 2 * (1 - pose.heading)
        off = complex(spread(random, errors.placement_mm), spread(random, errors.placement_mm))
        self.place = self._arena.centre_of(pose.cell) + self.facing * self._profile.start_mm + off
        self.heading_rad += math.radians(spread(random, errors.placement_deg))
        gap_mm, way_out = self._hull.clearance(self.place, self.facing)
        self.place -= min(0.0, gap_mm) * way_out
        self._touching, self._free_mm = True, 0.0

    def step(self, left_mm_s: float, right_mm_s: float, seconds: float) -> None:
        """The speeds are those of the tyres' rims."""
        if not (left_mm_s or right_mm_s or self._left_mm_s or self._right_mm_s):
            return
        limit_mm_s = GRIP_MM_S2 * seconds
        forward_mm_s = (self._left_mm_s + self._right_mm_s) / 2
        swing_mm_s = forward_mm_s * (self._right_mm_s - self._left_mm_s) / self._track_mm * seconds
        # Cornering and driving share one grip.
        cornering = max(-1.0, min(1.0, swing_mm_s / limit_mm_s))
        driving_mm_s = limit_mm_s * max(0.3, math.sqrt(1 - cornering**2))
        sliding_mm_s = self._sideways_mm_s - swing_mm_s
        self._sideways_mm_s = sliding_mm_s - max(-limit_mm_s, min(limit_mm_s, sliding_mm_s))
        sideways_mm_s = self._sideways_mm_s - CREEP * cornering * abs(forward_mm_s)
        self._left_mm_s, left_mm_s = _grip(self._left_mm_s, left_mm_s, driving_mm_s)
        self._right_mm_s, right_mm_s = _grip(self._right_mm_s, right_mm_s, driving_mm_s)

        turn_rad = (right_mm_s - left_mm_s) / self._track_mm * seconds
        turn_rad *= 1 + SCRUB * (2 * self._random.random() - 1)
        move = complex((left_mm_s + right_mm_s) / 2, sideways_mm_s) * seconds
        self.place += move * cmath.rect(1, self.heading_rad + turn_rad / 2)
        self.heading_rad += turn_rad
        self._free_mm -= abs(move) + abs(turn_rad) * self._hull.radius_mm
        if self._free_mm <= 0:
            self._meet_walls()

    def _meet_walls(self) -> None:
        gap_mm, way_out = self._hull.clearance(self.place, self.facing)
        self._free_mm = gap_mm
        if gap_mm < 0:
            # A push on a corner both moves the body and turns it flat to the wall.
            lever = self._hull.lever_mm(self.facing, way_out) / self._hull.radius_mm
            push_mm = -gap_mm / (1 + lever**2)
            self.place += push_mm * way_out
            self.heading_rad += push_mm * lever / self._hull.radius_mm
            self.contacts += not (self._touching or self._is_squaring_up(way_out))
            self._touching = True
        elif gap_mm > CLEAR_MM:
            self._touching = False

    def _is_squaring_up(self, way_out: complex) -> bool:
        """Backing gently and straight into a wall."""
        backing = all(-SQUARING_MM_S < v < 0 for v in (self._left_mm_s, self._right_mm_s))
        return backing and (way_out / self.facing).real > math.cos(math.radians(SQUARING_DEG))


def _grip(ground_mm_s: float, rim_mm_s: float, limit_mm_s: float) -> tuple[float, float]:
    """A wheel's new speed over the ground, without and with its creep."""
    strain = max(-1.0, min(1.0, (rim_mm_s - ground_mm_s) / limit_mm_s))
    ground_mm_s = rim_mm_s if abs(strain) < 1 else ground_mm_s + strain * limit_mm_s
    return ground_mm_s, ground_mm_s - CREEP * strain * abs(ground_mm_s)
