"""A robot with sonars and encoders rounds known corners, and keeps up with its own speeds."""

from dataclasses import replace
from itertools import pairwise

import pytest

from samples import KIT, cardboard
from xagu.maze.formats import parse
from xagu.maze.geometry import Cell, Turn
from xagu.mission.disturbances import JOLT_MM
from xagu.protocol.messages import Fault, Leg, Mode
from xagu.robot.settings import settings_for
from xagu.session.simulation import Sim, Simulation
from xagu_sim.world.errors import CARDBOARD, exactly
from xagu_trials.runs import looped_maze, trial, with_motion
from xagu_trials.wire import Wire

DRAWING = """
+---+---+---+
|   |     G |
+---+   +---+
|       |   |
+   +---+   +
|   |       |
+   +   +   +
| S |       |
+---+---+---+
"""
STAIRS = parse(DRAWING.encode())
BARRED_BESIDE = parse(DRAWING.replace("|       |   |", "|   |   |   |").encode())
BARRED_AHEAD = parse(DRAWING.replace("|       |   |\n+   +", "|       |   |\n+---+").encode())


def up_the_stairs(robot, maze, seed=0):
    """Race from the start to the goal of STAIRS. Return the wire, and the true track."""
    wire = Wire(cardboard(robot, seed), maze).arm()
    track = wire.board.world.start_tracking()
    for turn, cells in ((Turn.NONE, 2), (Turn.RIGHT, 1), (Turn.LEFT, 1), (Turn.RIGHT, 1)):
        wire.command(Leg(turn, cells, robot.motion.race_mm_s))
    wire.finish()
    return wire, track


def slowest_mm_s(track):
    """The least speed between setting off and braking for the end."""
    speeds = [abs(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(track)]
    rolling = [at for at, speed in enumerate(speeds) if speed > 200]
    return min(speeds[rolling[0] : rolling[-1]])


@pytest.mark.parametrize("seed", range(3))
def test_known_corners_are_rounded_without_a_stop(seed):
    wire, track = up_the_stairs(KIT, STAIRS, seed)
    world = wire.board.world
    assert slowest_mm_s(track) > 60
    assert abs(world.place - world.arena.centre_of(Cell(2, 3))) < 20
    assert not world.contacts


def test_a_profile_with_no_cornering_stops_and_spins():
    wire, track = up_the_stairs(with_motion(KIT, cornering_mm_s2=0), STAIRS)
    assert slowest_mm_s(track) < 10
    assert (wire.board.true_cell, wire.board.contacts) == (Cell(2, 3), 0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("maze", "cell"), [(BARRED_BESIDE, Cell(0, 2)), (BARRED_AHEAD, Cell(0, 1))]
)
def test_a_race_stops_short_of_a_wall_that_has_appeared(maze, cell, seed):
    wire, _ = up_the_stairs(KIT, maze, seed)
    assert (wire.state.mode, wire.state.fault) == (Mode.BLOCKED, Fault.NONE)
    assert (wire.board.true_cell, wire.board.contacts) == (cell, 0)


def test_a_gyro_leaves_room_for_corners_only_on_a_mega():
    with_gyro = KIT.changed({"gyro.up": "z"})
    assert not settings_for(with_gyro).arc_mm_s
    assert settings_for(with_gyro.changed({"board": "mega"})).arc_mm_s


@pytest.mark.parametrize("volts", [7.0, 8.4])
def test_the_race_takes_as_long_as_estimated_and_lags_too_little_to_seem_jolted(volts):
    errors = replace(CARDBOARD, battery_volts=exactly(volts))
    done = trial(looped_maze(6, 0), Simulation(KIT, Sim.PHYSICS, errors=errors))
    (race,) = done.result.races
    assert done.clean
    assert race.lag_mm < JOLT_MM
    assert race.seconds == pytest.approx(race.estimate_s, rel=0.1)
