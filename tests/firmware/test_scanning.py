"""A car with a sonar on a servo, driven leg by leg among gaps and furniture."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from xagu.localisation.start import prepare
from xagu.maze.formats import parse
from xagu.maze.geometry import Cell, Heading, Turn
from xagu.protocol.messages import Mode
from xagu.robot.loading import load_profile
from xagu.session.simulation import Sim, Simulation
from xagu_sim.world.arena import leg, panel
from xagu_sim.world.errors import NOMINAL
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


@contextmanager
def warmed_up(maze):
    """Yield a function that drives one leg and returns whether it was blocked, and the world."""
    simulation = Simulation(V3, Sim.PHYSICS, errors=replace(NOMINAL, stray_sound=True))
    port = simulation.open(maze)
    with connected(port, V3, simulation) as device:

        def drive(turn, cells):
            number = device.send_leg(turn, cells)
            device.wait_until(lambda: device.has_finished(number))
            return device.state.mode is Mode.BLOCKED

        prepare(device)
        drive(Turn.NONE, 0)
        yield drive, port.board.world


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
