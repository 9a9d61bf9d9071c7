"""The board learns the width of each row and column, and is not misled by what is outside."""

import math
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import pytest

from samples import KIT, cardboard
from xagu.localisation.start import prepare
from xagu.maze.formats import parse
from xagu.maze.geometry import Cell, Heading, Size, Turn
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.protocol.messages import Belief, Mode
from xagu.robot.loading import load_profile
from xagu.session.simulation import Sim, Simulation
from xagu_sim.world.arena import panel
from xagu_sim.world.errors import NOMINAL, around, exactly
from xagu_trials.calibration import calibrated
from xagu_trials.runs import connected, trial

BASIC = load_profile("basic")
RING = parse(b"""
+---+---+---+
|           |
+   +---+   +
|   |   |   |
+   +---+   +
| S       G |
+---+---+---+
""")
WAY_OUT = parse(b"""
+   +
| G |
+   +
|   |
+   +
|   |
+   +
| S |
+---+
""")


def built(robot, seed=0, **errors):
    return Simulation(robot, Sim.PHYSICS, seed=seed, errors=replace(NOMINAL, **errors))


def drive(device, *legs):
    for turn, cells in legs:
        number = device.send_leg(turn, cells)
        device.wait_until(lambda number=number: device.has_finished(number))
        assert device.state.mode is Mode.RESTING
    device.wait_for_readings(2)


def off_centre(world, cell):
    return world.place - world.arena.centre_of(cell)


@pytest.mark.parametrize("scale", [0.95, 1.25])
def test_a_guessed_cell_is_corrected_while_driving(scale):
    simulation = built(KIT, cell=exactly(scale))
    port = simulation.open(RING)
    with connected(port, KIT, simulation) as device:
        device.arm(KIT)
        drive(device, (Turn.NONE, 2), (Turn.RIGHT, 2), (Turn.RIGHT, 2))
    world = port.board.world
    assert device.cell_mm == pytest.approx(world.arena.cell_mm, rel=0.03)
    assert abs(off_centre(world, Cell(2, 0))) < 12
    assert not world.contacts


@pytest.mark.parametrize("seed", range(3))
def test_a_row_that_was_measured_is_centred_in_later_by_one_wall(seed):
    """The corners have one wall on each axis, which gives the centre only if the width is known."""
    simulation = built(KIT, seed, cell=exactly(1.2), row_width=around(1, 0.08))
    port = simulation.open(RING)
    world, errors_mm = port.board.world, []
    with connected(port, KIT, simulation) as device:
        prepare(device)
        drive(device, (Turn.NONE, 2), *[(Turn.RIGHT, 2)] * 3)
        for corner in (Cell(0, 2), Cell(2, 2), Cell(2, 0), Cell(0, 0)):
            drive(device, (Turn.RIGHT, 2))
            off = off_centre(world, corner)
            errors_mm.append(abs(off.imag if corner.x != corner.y else off.real))
    assert max(errors_mm) < 4


@pytest.mark.slow
def test_a_wall_of_the_room_is_not_taken_for_a_line_of_the_grid():
    def stop_error_mm(beyond_cells):
        simulation = built(BASIC)
        port = simulation.open(WAY_OUT)
        world = port.board.world
        with connected(port, BASIC, simulation) as device:
            prepare(device)
            if beyond_cells:
                far = world.arena.corner_of(Cell(0, 4)) + 1j * beyond_cells * world.arena.cell_mm
                world.furnish(panel(far - 2000, far + 2000))
            drive(device, (Turn.NONE, 3))
        return abs(off_centre(world, Cell(0, 3)))

    assert max(map(stop_error_mm, (1.8, 2.8, 3.8))) < stop_error_mm(None) + 15


def peers(device, *legs):
    """Drive legs that have no turn, and return whether the robot turned to either side."""
    heard = []
    device.listener = lambda traffic: heard.append(getattr(traffic, "report", None))
    drive(device, *legs)
    return max(abs(belief.pose[2]) for belief in heard if isinstance(belief, Belief)) > 8


def test_a_silence_ahead_is_tested_by_peering_only_on_request_and_only_once():
    simulation = cardboard(KIT)
    port = simulation.open(WAY_OUT)
    with connected(port, KIT, simulation) as device:
        prepare(device)
        assert not peers(device, (Turn.NONE, 3))
        assert peers(device, (Turn.NONE, 0))
        assert not peers(device, (Turn.NONE, 0), (Turn.NONE, 1), (Turn.NONE, 0))
        drive(device, (Turn.ABOUT, 4))
    assert (port.board.true_cell, port.board.contacts) == (Cell(0, 0), 0)


@contextmanager
def basic_at_centre(maze, *, heading_deg=0):
    """Yield a calibrated robot, armed as if square, and its world."""
    simulation = built(BASIC)
    port = simulation.open(maze)
    world = port.board.world
    world.put(world.arena.centre_of(maze.start.cell), math.radians(90 + heading_deg))
    world.physics.caster.swivel_rad = 0
    with connected(port, calibrated_basic(), simulation) as device:
        device.arm(device.profile, (0, 0, 0))
        yield device, world


@cache
def calibrated_basic():
    return calibrated(BASIC, built(BASIC)).result


@pytest.mark.slow
def test_a_robot_with_no_encoders_goes_outside_and_back_without_peering():
    with basic_at_centre(WAY_OUT) as (device, world):
        assert not peers(device, (Turn.NONE, 3), (Turn.NONE, 0), (Turn.NONE, 1))
        drive(device, (Turn.ABOUT, 2))
    assert (world.true_cell, world.contacts) == (Cell(0, 2), 0)


@pytest.mark.slow
def test_a_robot_with_no_encoders_notices_that_it_veers_off_its_only_wall():
    room = Maze(Walls(Size(6, 4), Wall.OPEN))
    with basic_at_centre(room, heading_deg=-18) as (device, world):
        track = world.start_tracking()
        drive(device, (Turn.NONE, 2))
    assert max(place.real for _, place, _ in track) - world.arena.cell_mm / 2 < 48


@pytest.mark.parametrize(
    "robot", [KIT, pytest.param(BASIC, marks=pytest.mark.slow)], ids=lambda r: r.name
)
def test_a_race_to_an_exit_ends_as_soon_as_the_robot_stops(robot):
    walls = WAY_OUT.walls.copy()
    walls.set_physical((Cell(0, 3), Heading.NORTH), Wall.CLOSED)
    to_exit_s, to_wall_s = (
        trial(maze, built(robot), drawn=maze.walls).result.race_s
        for maze in (WAY_OUT, replace(WAY_OUT, walls=walls))
    )
    assert to_exit_s < to_wall_s + 0.45  # it listens for that long before it sets off into silence
