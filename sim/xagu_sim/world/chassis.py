"""The simulated chassis: a rigid body on two or four tyres."""

from collections.abc import Sequence
from ctypes import Structure
from random import Random
from typing import Annotated

from xagu.robot.profile import Profile
from xagu_sim.world.caster import Caster
from xagu_sim.world.catalogue import Hardware
from xagu_sim.world.errors import Errors
from xagu_sim.world.layout import ZERO, Vec, struct


@struct
class Chassis(Structure):
    """The body's mass, tyres, pose and velocity."""

    kg: float
    kg_mm2: float  # about the centre of mass
    centre_behind_mm: float  # of mass
    tail_load: float
    track_mm: float
    grip: float
    side_grip: float  # over the grip fore and aft; `grip` is the geometric mean of the two
    creep: float
    wheelbase_mm: float  # 0 with two wheels
    centre_left_mm: float = ZERO
    place: Vec = ZERO  # of the middle of the axle
    heading_rad: float = ZERO  # anticlockwise from east
    facing: Vec = ZERO  # the same, as a unit vector
    velocity: Vec = ZERO  # of the centre of mass, forward and left
    turn_rad_s: float = ZERO
    tyre_impulses: Annotated[Sequence[Vec], 4] = ZERO


def draw_chassis(
    build: Profile,
    hardware: Hardware,
    caster: Caster,
    errors: Errors,
    random: Random,
    tyres: Random,
) -> Chassis:
    """Draw the body's true mass, inertia, track and grip."""
    body = build.body
    kg = hardware.kg_per_m2 * body.width_mm * (body.nose_mm + body.tail_mm) / 1e6
    gyration_mm = hardware.gyration * body.sweep_mm / 2
    chassis = Chassis(
        kg=kg * errors.mass.draw(random),
        kg_mm2=kg * gyration_mm**2 * errors.yaw_inertia.draw(random),
        centre_behind_mm=hardware.tail_load * caster.behind_mm,
        tail_load=hardware.tail_load,
        track_mm=build.drive.track_mm * errors.track.draw(random),
        grip=hardware.grip * errors.tyre_grip.draw(tyres),
        side_grip=1,
        creep=errors.tyre_creep.draw(tyres),
        wheelbase_mm=build.drive.wheelbase_mm or 0,
    )
    if chassis.wheelbase_mm:
        chassis.centre_behind_mm = errors.car_mass_behind_mm.draw(random)
        chassis.centre_left_mm = errors.car_mass_left_mm.draw(random)
        chassis.side_grip = errors.car_side_grip.draw(tyres)
    return chassis
