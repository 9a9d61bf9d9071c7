"""The body on the floor and against walls."""

import math

import pytest

from samples import BASIC, KIT, UKMARSBOT, each_robot
from worlds import NORTH, centred, power, steady_mm_s, world_of
from xagu.maze.geometry import Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.robot.loading import load_profile
from xagu_sim.world.errors import CARDBOARD, exactly
from xagu_sim.world.world import World
from xagu_trials.wire import corridor

FIELD = Maze(Walls(Size(12, 12), Wall.OPEN))


@pytest.mark.parametrize(
    ("robot", "duty", "spins"), [(BASIC, 0.27, False), (BASIC, 1, True), (UKMARSBOT, 0.15, False)]
)
def test_against_a_wall_the_motors_stall_or_the_wheels_spin(robot, duty, spins):
    world = world_of(robot, corridor(1))
    mm_s = steady_mm_s(world, duty)
    assert mm_s > 200 if spins else abs(mm_s) < 10
    wall_mm = robot.maze.cell_mm - robot.maze.wall_mm / 2
    assert world.place.imag == pytest.approx(wall_mm - robot.body.nose_mm, abs=0.2)
    assert world.contacts == 1


def test_a_thin_wall_stops_a_fast_robot():
    world = world_of(UKMARSBOT.changed({"maze.wall_mm": 1}), corridor(8))
    steady_mm_s(world, 0.7, hz=31372)
    assert world.place.imag < 8 * 180 - 50


def test_tyres_slide_when_asked_for_more_than_their_grip():
    world = power(world_of(UKMARSBOT), 1, 1, hz=31372)
    world.run(0.1)
    ground_mm_s = world.physics.chassis.velocity.x
    assert ground_mm_s / 0.1 == pytest.approx(6000, rel=0.12)
    assert min(world.wheel_speeds_mm_s) > 1.5 * ground_mm_s


def test_encoders_count_the_motor_and_not_the_backlash():
    def lost_mm(backlash_deg):
        world = centred(world_of(KIT, backlash_deg=exactly(backlash_deg)))
        world.physics.motors[0].slack_mm = world.physics.motors[1].slack_mm = (
            -world.physics.motors[0].backlash_mm / 2
        )
        start, counts = world.place, world.counts[0]
        power(world, 0.4, 0.4).run(0.5)
        rolled_mm = (world.counts[0] - counts) / (2 * 960) * math.pi * 65
        return rolled_mm - abs(world.place - start)

    assert 0 < lost_mm(0) < 2
    # The rotor gathers speed across the gap, so the tyres also skid a little as it lands.
    assert 1 < (lost_mm(6) - lost_mm(0)) / (math.radians(6) * 32.5) < 2


def test_a_larger_wheel_goes_further_for_its_counts():
    world = centred(world_of(KIT, FIELD, left_wheel=exactly(1.01)), (6, 1))
    power(world, 0.5, 0.5).run(2)
    turned_by_counts = (
        (-world.counts[1] - world.counts[0]) / KIT.counts_per_mm(KIT.left_wheel) / 130
    )
    unseen_rad = world.heading_rad - NORTH - turned_by_counts
    assert unseen_rad == pytest.approx(-0.01 * (world.place.imag - 375) / 130, rel=0.15)


def veer_after_a_spin_deg(way, drag):
    world = centred(world_of(BASIC, FIELD, caster_drag=exactly(drag)), (6, 6))
    power(world, -0.4 * way, 0.4 * way).run(0.6)
    power(world, 0, 0).run(1)
    before = world.heading_rad
    power(world, 0.33, 0.33).run(1)
    return math.degrees(world.heading_rad - before)


def test_after_a_spin_the_caster_steers_the_robot_on_round():
    assert abs(veer_after_a_spin_deg(1, 0)) < 1
    assert veer_after_a_spin_deg(1, 0.25) > 3
    assert veer_after_a_spin_deg(-1, 0.25) < -3


@each_robot
def test_a_graze_is_one_contact(robot):
    world = centred(world_of(robot), heading_rad=NORTH + math.radians(4))
    while not world.contacts:
        power(world, 0.3, 0.3).run(0.01)
    assert world.physics.chassis.velocity.x > 100
    world.run(0.1)
    assert world.contacts == 1


@each_robot
@pytest.mark.parametrize("seed", range(8))
def test_the_tail_where_it_was_put_down_is_no_contact(robot, seed):
    world = World(corridor(3), robot, CARDBOARD, seed)
    duty = 0.4 if robot is KIT else 0.1
    power(world, -duty, -duty).run(0.5)
    power(world, duty, duty).run(0.2)
    assert world.contacts == 0


@pytest.mark.parametrize(
    ("meant", "duty", "heading_rad", "contacts"),
    [(True, -0.07, NORTH, 0), (False, -0.07, NORTH, 1), (True, -0.3, NORTH, 1), (True, 0.07, 0, 1)],
)
def test_only_a_slow_tail_that_is_squaring_up_goes_uncounted(meant, duty, heading_rad, contacts):
    world = centred(world_of(UKMARSBOT), (0, 0), heading_rad + 0.1)
    world.squaring_up = meant
    power(world, duty, duty, hz=31372).run(2)
    world.squaring_up = False
    world.run(0.2)
    assert world.contacts == contacts


def test_backing_onto_a_wall_squares_a_flat_tail():
    world = centred(world_of(UKMARSBOT), (0, 0), NORTH + 0.15)
    power(world, -0.12, -0.12, hz=31372).run(2)
    assert world.heading_rad == pytest.approx(NORTH, abs=0.005)


CAR = load_profile("elegoo-v3")


def spun(duty, **errors):
    """Degrees turned, the mm of each wheel for a radian, and how far its middle wandered."""
    world = centred(world_of(CAR, FIELD, **errors), (5, 5))
    place = world.place
    power(world, -duty, duty, hz=98, on_input=True).run(0.8)
    rad = world.heading_rad - NORTH
    left, right = (motor.rolled_mm for motor in world.physics.motors)
    return math.degrees(rad), (right - left) / (rad or math.nan), abs(world.place - place)


def test_a_car_needs_more_power_to_spin_than_to_drive():
    world = centred(world_of(CAR, FIELD), (5, 0))
    assert steady_mm_s(world, 0.27, hz=98, on_input=True) > 100
    assert spun(0.27)[0] < 10 < 90 < spun(0.7)[0]


def test_a_cars_track_acts_wider_than_it_is():
    assert 1.5 < spun(0.7)[1] / CAR.drive.track_mm < 2


def test_a_car_that_is_heavy_at_one_end_wanders_as_it_spins():
    assert spun(0.7)[2] < 5 < 15 < spun(0.7, car_mass_behind_mm=exactly(8))[2]
