"""A car with a sonar on a servo, driven leg by leg among gaps and furniture."""

import cmath
import math
from contextlib import contextmanager
from dataclasses import replace

import pytest

from xagu.localisation.start import prepare
from xagu.maze.formats import parse
from xagu.maze.geometry import Cell, Heading, Turn
from xagu.maze.walls import Wall
from xagu.protocol.messages import SEEN_ORDER, TELLS_WALLS, Leg, Mode, pack_walls, unpack_walls
from xagu.robot.loading import load_profile
from xagu.session.simulation import Sim, Simulation
from xagu_sim.world.arena import leg, panel
from xagu_sim.world.errors import NOMINAL, exactly
from xagu_trials.runs import connected

pytestmark = pytest.mark.slow

V3 = load_profile("elegoo-v3")
STOP_MM = -83  # where the car stops in a cell, so that its sonar is beside the middle of the walls
EXIT_AHEAD = parse(b"""
+   +---+
| G |   |
+   +   +
|   |   |
+   +   +
| S |   |
+---+---+
""")
EXIT_ON_THE_LEFT = parse(b"""
+---+---+
  G     |
+   +---+
| S |   |
+---+---+
""")

# After a right turn in the second cell, the car has no wall ahead or beside it.
SIDE_PASSAGE = parse(b"""
+---+---+---+
|   |     G |
+   +---+   +
|           |
+   +---+   +
| S |       |
+---+---+---+
""")


@contextmanager
def in_the_start_cell(maze, **errors):
    """Yield the device of a V3 that has warmed up and looked round, and the world."""
    exact = {name: exactly(value) for name, value in errors.items()}
    simulation = Simulation(V3, Sim.PHYSICS, errors=replace(NOMINAL, stray_sound=True, **exact))
    port = simulation.open(maze)
    with connected(port, V3, simulation) as device:
        prepare(device)
        device.perform(Leg(Turn.NONE, 0, V3.motion.search_mm_s))
        yield device, port.board.world


@contextmanager
def warmed_up(maze, **errors):
    """Yield a function that drives one leg and returns whether it was blocked, and the world."""
    with in_the_start_cell(maze, **errors) as (device, world):

        def drive(turn, cells):
            number = device.send_leg(turn, cells)
            device.wait_until(lambda: device.has_finished(number))
            return device.state.mode is Mode.BLOCKED

        yield drive, world


def test_a_car_makes_no_room_by_backing_through_a_gap():
    with warmed_up(EXIT_ON_THE_LEFT) as (drive, world):
        centre = world.arena.centre_of(Cell(0, 1))
        drive(Turn.NONE, 1)
        drive(Turn.RIGHT, 0)
        world.put(centre + 42j, world.heading_rad)  # near enough to the wall to want more room
        for _ in range(3):
            drive(Turn.NONE, 0)
        track = world.start_tracking()
        drive(Turn.RIGHT, 0)
    assert min(place.real for _, place, _ in track) > centre.real - V3.maze.cell_mm / 4


@pytest.mark.parametrize("off_grid_mm", [-100, 100])
def test_furniture_beyond_the_exit_does_not_move_where_a_car_stops(off_grid_mm):
    with warmed_up(EXIT_AHEAD) as (drive, world):
        drive(Turn.NONE, 2)
        drive(Turn.ABOUT, 2)  # the start's back wall tells how far a dash goes
        door = world.arena.middle_of((Cell(0, 2), Heading.NORTH))
        wall = door + 1j * (V3.maze.cell_mm + off_grid_mm)
        world.furnish(panel(wall - 2000, wall + 2000))
        drive(Turn.ABOUT, 2)
    along_mm = (world.place - world.arena.centre_of(Cell(0, 2))).imag
    assert along_mm == pytest.approx(STOP_MM, abs=30)


def test_a_car_does_not_take_a_table_leg_in_its_way_for_a_post_beside_it():
    with warmed_up(EXIT_AHEAD) as (drive, world):
        door = world.arena.middle_of((Cell(0, 2), Heading.NORTH))
        world.furnish(leg(door + 70 + 400j, 50))
        assert drive(Turn.NONE, 4)
    assert (world.true_cell, world.contacts) == (Cell(0, 3), 0)


def test_a_car_makes_room_at_once_beside_a_wall_that_is_nearer_than_it_believed():
    with warmed_up(EXIT_ON_THE_LEFT) as (drive, world):
        drive(Turn.NONE, 1)
        drive(Turn.RIGHT, 1)
        world.put(complex(world.place.real, world.arena.centre_of(Cell(1, 1)).imag + 62), 0)
        drive(Turn.NONE, 0)
        drive(Turn.ABOUT, 0)
    assert world.contacts == 0


def tell_walls(device, turn, left, front, right):
    """Send a leg of one cell, with the walls that the host knows there."""
    known = pack_walls(dict(zip(SEEN_ORDER, (left, front, right), strict=True)))
    return device.send(Leg(turn, 1, TELLS_WALLS | known))


def test_a_car_rolls_through_known_cells_and_stops_for_a_wall_that_has_appeared():
    with in_the_start_cell(EXIT_AHEAD) as (device, world):
        track = world.start_tracking()
        tell_walls(device, Turn.NONE, Wall.CLOSED, Wall.OPEN, Wall.CLOSED)
        last = tell_walls(device, Turn.NONE, Wall.CLOSED, Wall.OPEN, Wall.CLOSED)
        device.wait_until(lambda: device.has_finished(last))
        middle_mm = world.arena.centre_of(Cell(0, 1)).imag
        passing_s = [at_s for at_s, place, _ in track if abs(place.imag - middle_mm) < 100]
        assert max(passing_s) - min(passing_s) < 200 / V3.motion.search_mm_s

        # On the way back, the host is wrong about the end of the passage.
        for turn in (Turn.ABOUT, Turn.NONE, Turn.NONE):
            tell_walls(device, turn, Wall.CLOSED, Wall.OPEN, Wall.CLOSED)
        device.wait_until(lambda: device.state.mode is Mode.BLOCKED)
    assert unpack_walls(device.state.walls)[Turn.NONE] is Wall.CLOSED
    assert (world.true_cell, world.contacts) == (Cell(0, 0), 0)


def test_a_car_reports_a_side_wall_that_has_gone_and_none_that_it_has_not_read():
    with in_the_start_cell(EXIT_ON_THE_LEFT) as (device, _):
        last = tell_walls(device, Turn.NONE, Wall.CLOSED, Wall.CLOSED, Wall.OPEN)
        device.wait_until(lambda: device.has_finished(last))
        assert [*unpack_walls(device.state.walls).values()] == [
            Wall.OPEN,
            Wall.CLOSED,
            Wall.UNKNOWN,
        ]
        device.perform(Leg(Turn.NONE, 0, V3.motion.search_mm_s))
    assert [*unpack_walls(device.state.walls).values()] == [Wall.OPEN, Wall.CLOSED, Wall.OPEN]


def test_a_tail_heavy_car_stops_where_its_spin_leaves_it_on_the_centre_line():
    with in_the_start_cell(EXIT_ON_THE_LEFT, car_mass_behind_mm=14) as (device, world):
        assert device.profile.reckoning.pivot_mm[0] < -25
        device.perform(Leg(Turn.NONE, 1, V3.motion.search_mm_s))
        device.perform(Leg(Turn.RIGHT, 0, V3.motion.search_mm_s))
    assert world.place.imag == pytest.approx(world.arena.centre_of(Cell(0, 1)).imag, abs=18)
    assert world.contacts == 0


def nudge(world, ahead_mm=0, left_mm=0, left_deg=0):
    """Move the car, unknown to it."""
    step = complex(ahead_mm, left_mm) * cmath.rect(1, world.heading_rad)
    world.put(world.place + step, world.heading_rad + math.radians(left_deg))


@pytest.mark.parametrize(("beyond_mm", "askew_deg"), [(3000, 0), (500, 0), (540, 14)])
def test_a_car_backs_in_from_outside_and_turns_about_between_walls(beyond_mm, askew_deg):
    with warmed_up(EXIT_AHEAD) as (drive, world):
        door = world.arena.middle_of((Cell(0, 2), Heading.NORTH))
        wall, half = door + 1j * beyond_mm, cmath.rect(1000, math.radians(askew_deg))
        world.furnish(panel(wall - half, wall + half))
        drive(Turn.NONE, 2)
        drive(Turn.ABOUT, 2)  # the start's back wall tells how far a dash goes
        drive(Turn.ABOUT, 3)
        track = world.start_tracking()
        assert not drive(Turn.ABOUT, 1)
    outside = [math.sin(rad) for _, place, rad in track if place.imag > door.imag]
    assert min(outside) > math.cos(math.radians(10))
    assert abs(world.place - world.arena.centre_of(Cell(0, 2))) < 70
    assert (math.sin(world.heading_rad), world.contacts) == (pytest.approx(-1, abs=0.02), 0)


def test_a_car_that_is_heading_for_a_post_takes_it_for_no_wall_and_steers_past():
    with warmed_up(SIDE_PASSAGE, sonar_limit_deg=22) as (drive, world):
        drive(Turn.NONE, 1)
        nudge(world, ahead_mm=-60, left_deg=-20)
        assert not drive(Turn.RIGHT, 1)
    assert (world.true_cell, world.contacts) == (Cell(1, 1), 0)


def test_a_car_that_has_spun_away_from_a_wall_takes_no_heading_from_its_end():
    with warmed_up(EXIT_ON_THE_LEFT, sonar_limit_deg=15, servo_reach_deg=86) as (drive, world):
        drive(Turn.NONE, 1)
        drive(Turn.NONE, 0)
        drive(Turn.NONE, 0)
        nudge(world, ahead_mm=-30, left_deg=-12)
        assert not drive(Turn.RIGHT, 1)
    assert world.place.imag == pytest.approx(world.arena.centre_of(Cell(1, 1)).imag, abs=30)
    assert world.contacts == 0


def test_a_car_that_drifts_away_from_a_known_wall_steers_back():
    with in_the_start_cell(SIDE_PASSAGE) as (device, world):
        device.perform(Leg(Turn.NONE, 1, V3.motion.search_mm_s))
        device.perform(Leg(Turn.RIGHT, 0, V3.motion.search_mm_s))
        nudge(world, left_mm=25, left_deg=9)
        last = tell_walls(device, Turn.NONE, Wall.OPEN, Wall.OPEN, Wall.CLOSED)
        device.wait_until(lambda: device.has_finished(last))
    assert world.place.imag == pytest.approx(world.arena.centre_of(Cell(1, 1)).imag, abs=45)


def test_a_tail_heavy_car_makes_room_for_a_second_spin_in_one_cell():
    with warmed_up(EXIT_AHEAD, car_mass_behind_mm=14) as (drive, world):
        drive(Turn.NONE, 2)
        drive(Turn.ABOUT, 0)
        world.put(
            complex(world.arena.centre_of(Cell(0, 2)).real + 34, world.place.imag), -math.pi / 2
        )
        drive(Turn.NONE, 0)
        drive(Turn.LEFT, 0)
    assert world.contacts == 0


def test_a_slow_half_turn_in_a_dead_end_is_no_jam():
    grippy = {"car_floor_friction": 1, "car_side_grip": 0.9, "car_gear_efficiency": 0.34}
    with warmed_up(EXIT_AHEAD, battery_volts=7, **grippy) as (drive, world):
        drive(Turn.NONE, 1)
        drive(Turn.ABOUT, 1)
        assert not drive(Turn.ABOUT, 1)
    assert world.true_cell == Cell(0, 1)
