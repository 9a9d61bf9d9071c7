"""Cars on smooth and grippy floors, against the figures of a 3D emulation with other physics."""

import math

import pytest

from worlds import centred, power, world_of
from xagu.maze.geometry import Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.robot.loading import load_profile
from xagu_sim.world.errors import CARDBOARD, exactly
from xagu_sim.world.world import World

FIELD = Maze(Walls(Size(5, 5), Wall.OPEN))
V3 = load_profile("elegoo-v3")
SMOOTH, GRIPPY = 0.5, 0.9
TYPICAL = {
    "battery_volts": 7.85,
    "battery_ohms": 0.15,
    "car_gear_efficiency": 0.44,
    "car_side_grip": 0.8,
    "car_mass_behind_mm": 8,
}


def car(friction, driver="L298N", **changes):
    figures = TYPICAL | changes | {"car_floor_friction": friction}
    errors = {name: exactly(value) for name, value in figures.items()}
    return centred(world_of(V3.changed({"drive.driver": driver}), FIELD, **errors), (2, 2))


def driven(world, left, right, seconds=0.5):
    """Return the chassis after a while at these duties. A DRV8833 is pulsed on its inputs."""
    if world.build.drive.driver != "DRV8833":
        power(world, left, right, hz=976)
    else:  # one input high, and the other low for the duty, so that it brakes between pulses
        power(world, -left, -right, hz=976, on_input=True)
        for bridge in world.physics.bridges:
            for pin in (bridge.in1_pin, bridge.in2_pin):
                world.physics.pins[pin].duty = 1 - world.physics.pins[pin].duty
    world.run(seconds)
    return world.physics.chassis


def spin_deg_s(world, duty):
    return abs(math.degrees(driven(world, -duty, duty).turn_rad_s))


@pytest.mark.parametrize(("driver", "duty"), [("L298N", 0.36), ("TB6612", 0.16), ("DRV8833", 0.14)])
def test_a_car_starts_to_roll_at_its_drivers_duty(driver, duty):
    below, above = (
        driven(car(SMOOTH, driver), d, d, 0.3).velocity.x for d in (duty - 0.03, duty + 0.03)
    )
    assert abs(below) < 10 < abs(above)


@pytest.mark.parametrize(
    ("driver", "friction", "starting_duty", "half_deg_s", "full_deg_s"),
    [
        ("L298N", SMOOTH, 0.54, 0, 262),
        ("L298N", GRIPPY, 0.68, 0, 194),
        ("TB6612", SMOOTH, 0.28, 131, 400),
        ("TB6612", GRIPPY, 0.38, 64, 328),
        ("DRV8833", SMOOTH, 0.24, 160, 414),
        ("DRV8833", GRIPPY, 0.30, 73, 365),
    ],
)
def test_a_spin_needs_more_power_on_a_grippy_floor(
    driver, friction, starting_duty, half_deg_s, full_deg_s
):
    duties = starting_duty - 0.05, starting_duty + 0.05, 0.49, 1
    below, above, half, full = (spin_deg_s(car(friction, driver), duty) for duty in duties)
    assert below < 10 < above
    assert (half, full) == pytest.approx((half_deg_s, full_deg_s), rel=0.2, abs=5)


def test_a_v3_nearly_stalls_on_a_grippy_floor_at_1_4_times_its_cruising_power():
    duties = (percent / 100 for percent in range(36, 100, 2))
    cruising = next(
        d for d in duties if driven(car(GRIPPY), d, d, 1).velocity.x > V3.motion.race_mm_s
    )
    smooth, grippy = (spin_deg_s(car(friction), 1.4 * cruising) for friction in (SMOOTH, GRIPPY))
    assert grippy < 15 < smooth


@pytest.mark.parametrize("behind_mm", [-10, 8, 20])
@pytest.mark.parametrize("side_grip", CARDBOARD.car_side_grip)
@pytest.mark.parametrize(("friction", "duty"), [(SMOOTH, 0.45), (GRIPPY, 0.6)])
def test_a_car_pivots_well_beyond_its_centre_of_mass(behind_mm, side_grip, friction, duty):
    world = car(friction, "TB6612", car_mass_behind_mm=behind_mm, car_side_grip=side_grip)
    start = world.place
    driven(world, -duty, duty, seconds=0.8)
    facing = complex(world.physics.chassis.facing)
    pivot = (world.place - start) / (1j - facing)
    assert 2.4 < -pivot.real / behind_mm < 4.1


def test_cardboard_draws_cars_across_the_whole_range_of_floors_and_balances():
    drawn = [World(FIELD, V3, CARDBOARD, seed).physics.chassis for seed in range(40)]
    for figure, low, high in (
        ("grip", 0.4, 1),
        ("centre_behind_mm", -10, 20),
        ("centre_left_mm", -4, 4),
    ):
        values = [getattr(chassis, figure) for chassis in drawn]
        assert (min(values), max(values)) == pytest.approx((low, high), abs=(high - low) / 8)
