"""A robot with infrared sensors, in mazes with an entrance and an exit, or of another size."""

from dataclasses import replace

import pytest

from samples import UKMARSBOT, maze_of
from xagu.device import eeprom
from xagu.localisation.start import prepare
from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.mission.run import ROUGH
from xagu.robot.profile import Profile
from xagu.session.simulation import Sim, Simulation
from xagu_sim.operator import race_standalone
from xagu_sim.world.errors import NOMINAL, exactly
from xagu_trials.calibration import calibrate_on, calibrated
from xagu_trials.exits import find_exit, score_of
from xagu_trials.handmade import Conditions
from xagu_trials.runs import connected, looped_maze, trial

START = Cell(1, 0)
WEST, NORTH, EAST, SOUTH = Heading.WEST, Heading.NORTH, Heading.EAST, Heading.SOUTH


def start_with(*standing):
    """The start has only these walls. Each of its neighbours has a wall that a side beam finds."""
    walls = Walls(Size(3, 3), Wall.OPEN)
    for x in (0, 2):
        walls[Cell(x, 0), NORTH] = Wall.CLOSED
    for way in Heading:
        walls.set_physical((START, way), Wall.CLOSED if way in standing else Wall.OPEN)
    walls.set_physical((Cell(2, 2), NORTH), Wall.OPEN)
    return Maze(walls, Pose(START, NORTH), frozenset({Cell(2, 2)}))


def built(**errors):
    exact = {name: exactly(value) for name, value in errors.items()}
    return Simulation(UKMARSBOT, Sim.PHYSICS, errors=replace(NOMINAL, **exact))


@pytest.mark.slow
@pytest.mark.parametrize("standing", [(), (WEST, EAST), (WEST, SOUTH), (NORTH,)], ids=str)
def test_calibration_asks_for_the_walls_that_its_start_lacks(standing):
    simulation = built(reflectivity=1.4)
    port = simulation.open(maze := start_with(*standing))
    profile, _, contacts = calibrate_on(port, UKMARSBOT, simulation)
    assert (contacts, port.board.strayed_cells, port.board.world.maze) == (0, 0, maze)
    assert profile.drive.track_mm == pytest.approx(UKMARSBOT.drive.track_mm, rel=0.02)
    assert profile.maze == UKMARSBOT.maze


@pytest.mark.parametrize("cell", [1.15, pytest.param(1.35, marks=pytest.mark.slow)])
def test_calibration_measures_a_larger_cell_and_does_not_shrink_the_robot_to_fit(cell):
    simulation = built(cell=cell)
    profile, _, _ = calibrated(UKMARSBOT, simulation)
    assert profile.maze.cell_mm == pytest.approx(180 * cell, abs=3)
    assert profile.drive.track_mm == pytest.approx(UKMARSBOT.drive.track_mm, rel=0.02)
    assert trial(looped_maze(4, 0), simulation, profile).clean


@pytest.mark.parametrize("gain", [0.4, 1, 2.5])
@pytest.mark.parametrize("standing", [(WEST,), (NORTH,), (NORTH, EAST)], ids=str)
def test_it_levels_its_sensors_by_any_wall_of_its_start(standing, gain):
    simulation = built(infrared_gain=gain)
    with connected(simulation.open(start_with(*standing)), UKMARSBOT, simulation) as device:
        device.arm(UKMARSBOT)
        changes = UKMARSBOT.ranger.levelled(device.read_at_rest(3))
    before, after = (p.infrared.left.curve[0][1] for p in (UKMARSBOT, UKMARSBOT.changed(changes)))
    assert 1 / 1.7 < after / before / gain < 1.7
    assert bool(changes) == (gain != 1)


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("standing", "gain", "factor"), [((), 2, 1), ((WEST,), 0.4, 0.64), ((WEST, EAST), 0.4, 0.46)]
)
def test_a_wall_of_the_next_cell_is_not_taken_for_a_dull_one(
    standing, gain, factor, stored, monkeypatch
):
    def changed(profile, changes):
        curves.append(changes.get("infrared.left.curve", profile.infrared.left.curve))
        return change(profile, changes)

    maze, simulation = start_with(*standing), built(infrared_gain=gain)
    curves, change = [UKMARSBOT.infrared.left.curve], Profile.changed
    monkeypatch.setattr(Profile, "changed", changed)
    with connected(simulation.open(maze), UKMARSBOT, simulation) as device:
        if stored:
            route = [START, START.step(NORTH)]
            eeprom.store(device, 1, eeprom.plan_race(UKMARSBOT, maze.walls, maze.start, route))
        else:
            prepare(device)
    assert curves[-1][0][1] / curves[0][0][1] == pytest.approx(factor, rel=0.2)


def test_an_open_side_is_not_taken_for_a_wide_cell():
    simulation = built(reflectivity=1.8)
    with connected(simulation.open(start_with(WEST)), UKMARSBOT, simulation) as device:
        device.arm(UKMARSBOT)
        assert UKMARSBOT.ranger.cell_mm(device.read_at_rest(3)) is None


def test_a_stored_race_runs_from_an_entrance_and_stops_inside_the_exit():
    maze = maze_of("""
+---+---+---+
|         G
+   +---+---+
| S |   |   |
+   +---+---+
""")
    route = [Cell(0, 0), Cell(0, 1), Cell(1, 1), Cell(2, 1)]
    port = (simulation := built()).open(maze)
    with connected(port, UKMARSBOT, simulation) as device:
        eeprom.store(device, 1, eeprom.plan_race(UKMARSBOT, maze.walls, maze.start, route))
    assert len(maze.walls.gaps) == 2
    assert race_standalone(port.board)[1:] == (True, 0)
    assert port.board.strayed_cells == 0


def searches(**errors):
    mazes = (Conditions(any_size=True).maze(UKMARSBOT, seed) for seed in range(4))
    return [score_of(find_exit(maze, built(**errors))) for maze in mazes]


@pytest.mark.slow
def test_it_finds_the_exit_untouched_from_a_start_off_centre():
    assert all(score.arrived and not score.touched for score in searches(placement_mm=-24))


@pytest.mark.slow
def test_it_finds_the_exit_from_a_start_askew_in_narrow_rows():
    assert all(score.arrived for score in searches(placement_deg=10, row_width=0.93))


def test_among_rough_walls_a_near_wall_is_not_taken_for_a_bright_one():
    simulation = built(placement_mm=20)
    with connected(simulation.open(start_with(WEST, EAST)), UKMARSBOT, simulation) as device:
        device.roughness = ROUGH
        prepare(device)
        assert device.profile.infrared == UKMARSBOT.infrared
        device.roughness = 1
        prepare(device)
        assert device.profile.infrared != UKMARSBOT.infrared
