"""A robot calibrates and starts in an entrance, whatever the cell's walls and size."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest

from samples import BASIC, KIT
from xagu.calibration import range_survey, with_encoders
from xagu.calibration.fitting import NeedsWalls
from xagu.calibration.odometry import Odometry, measure_track, profile_scales
from xagu.calibration.procedure import calibrate
from xagu.device.raw_moves import RawMoves
from xagu.errors import Cause, RobotFault
from xagu.localisation import warm_up
from xagu.localisation.start import prepare
from xagu.localisation.start_cell import measure_cell
from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.session.simulation import Sim, Simulation
from xagu_sim.world.errors import CARDBOARD, NOMINAL, exactly
from xagu_trials.calibration import calibrate_on
from xagu_trials.owned import owned
from xagu_trials.runs import connected

V3 = owned("elegoo-v3")
START = Cell(1, 0)
SIDES = {"left": Heading.WEST, "ahead": Heading.NORTH, "right": Heading.EAST}


def entrance(*walled):
    """Return a 3x3 room with an entrance in the middle of a side, and these walls round that."""
    walls = Walls(Size(3, 3), Wall.OPEN)
    walls.set_physical((START, Heading.SOUTH), Wall.OPEN)
    for side in walled:
        walls[START, SIDES[side]] = Wall.CLOSED
    return Maze(walls, Pose(START, Heading.NORTH), frozenset({Cell(2, 2)}))


def built(robot, **errors):
    errors = replace(CARDBOARD, **{key: exactly(value) for key, value in errors.items()})
    return Simulation(robot, Sim.PHYSICS, errors=errors)


def started(robot, simulation, maze):
    """Prepare a robot, and return its cell, the error in its pose as armed, and its board."""
    port, poses = simulation.open(maze), []
    with connected(port, robot, simulation) as device:
        arm = device.arm
        device.arm = lambda profile, start=None: (poses.append(start), arm(profile, start))
        cell = prepare(device)
        assert device.profile.maze.cell_mm == cell.cell_mm
    world = port.board.world
    place = (world.place - world.arena.centre_of(START)) / 1j
    ahead_mm, left_mm, heading_rad = poses[-1]
    off_rad = cmath.phase(cmath.rect(1, heading_rad + math.pi / 2 - world.heading_rad))
    return cell, (abs(complex(ahead_mm, left_mm) - place), abs(math.degrees(off_rad))), port.board


@pytest.mark.parametrize("walled", [("left", "right"), ("right",), ("ahead",), ()], ids=str)
@pytest.mark.parametrize("ratio", [0.85, 1.2, 1.5])
def test_a_cell_of_another_size_is_measured_by_any_walls(walled, ratio):
    built_kit = KIT.changed({"maze.cell_mm": ratio * KIT.maze.cell_mm})
    cell, (off_mm, _), _ = started(KIT, built(built_kit), entrance(*walled))
    assert cell.cell_mm == pytest.approx(built_kit.maze.cell_mm, rel=0.04)
    assert cell.differs_from(KIT.maze.cell_mm)
    assert off_mm < 15


@pytest.mark.parametrize("walled", [("left", "right"), ("left",), ()], ids=str)
def test_a_cell_that_was_cut_to_size_keeps_the_profiles_size_exactly(walled):
    cell, _, _ = started(KIT, built(KIT), entrance(*walled))
    assert cell.cell_mm == KIT.maze.cell_mm


def test_a_robot_that_is_put_down_off_centre_is_armed_with_its_place():
    _, (off_mm, _), _ = started(KIT, built(KIT, placement_mm=25), entrance("left", "right"))
    assert off_mm < 20  # of 35; in an entrance, only a far wall shows how far in it stands


def test_a_lone_sonar_turns_to_measure_the_cell():
    robot = owned("kit-one-sonar")
    cell, _, _ = started(robot, built(robot, cell=1.2), entrance("left", "right"))
    assert cell.walled == (False, True, False, True)
    assert cell.width_mm == pytest.approx(300, abs=15)


def test_a_spin_that_the_board_cuts_short_is_finished(monkeypatch):
    def cut_short(raw, left_mm, right_mm, speed_mm_s, **options):
        share = 0.3 if abs(left_mm) > 250 else 1
        return roll(raw, share * left_mm, share * right_mm, speed_mm_s, **options)

    robot, roll = owned("kit-one-sonar"), RawMoves.roll
    monkeypatch.setattr(RawMoves, "roll", cut_short)
    _, (_, off_deg), _ = started(robot, built(robot), entrance("left", "right"))
    assert off_deg < 10


@pytest.mark.parametrize(
    ("robot", "walled"),
    [
        (BASIC, ("left",)),
        (BASIC, ("ahead",)),
        (BASIC, ()),
        pytest.param(V3, ("ahead", "left"), marks=pytest.mark.slow),
    ],
    ids=lambda value: getattr(value, "name", str(value)),
)
def test_an_uncalibrated_robot_warms_up_in_an_entrance_and_stays_inside(robot, walled):
    simulation = built(robot, cell=1.15, placement_mm=-20, placement_deg=9)
    cell, (off_mm, off_deg), board = started(robot, simulation, entrance(*walled))
    assert cell.cell_mm == pytest.approx(1.15 * robot.maze.cell_mm, rel=0.05)
    assert (board.contacts, board.strayed_cells) == (0, 0)
    assert off_mm < 35
    assert off_deg < 15  # with the caster's kick to come


def test_a_cell_too_small_to_turn_in_is_refused_with_a_size_that_would_do():
    wide = KIT.changed({"body.nose_mm": 130})
    with pytest.raises(RobotFault, match=r"too small .* cells of 330 mm") as refused:
        started(wide, built(KIT), entrance("left", "right"))
    assert refused.value.cause is Cause.CELL_SIZE


def test_only_a_sure_measurement_contradicts_a_saved_map():
    measured = measure_cell(KIT, np.array([np.nan, 144, np.nan, 144]))
    measured.require_like(305, 8)
    with pytest.raises(RobotFault, match="about 300 mm, but the saved map was made in cells of"):
        measured.require_like(250, 5)
    measure_cell(KIT, np.full(4, np.nan)).require_like(300, 8)


@pytest.mark.slow
def test_wheels_are_calibrated_by_one_askew_wall_with_nobody_to_help():
    simulation, said = built(KIT, cell=1.2, wall_slant_deg=4, air_celsius=20), []
    port = simulation.open(entrance("right"))
    with connected(port, KIT, simulation) as device:
        found = {key: value for key, value, _ in calibrate(device, said.append)}
    for name, motor in zip(("left", "right"), port.board.world.physics.motors, strict=True):
        true = KIT.counts_per_mm(KIT.left_wheel) * KIT.drive.wheel_mm / motor.wheel_mm
        assert found[f"{name}_wheel.counts_per_mm"] == pytest.approx(true, rel=0.02)
    assert float(said[-1].split()[-2]) == pytest.approx(300, abs=12)
    assert (port.board.contacts, port.board.strayed_cells) == (0, 0)


@pytest.mark.slow
def test_a_horn_is_not_bent_by_an_askew_wall_or_an_askew_start():
    simulation = built(V3, horn_deg=-5, wall_slant_deg=4, placement_deg=-9)
    profile, _, contacts = calibrate_on(simulation.open(entrance("left")), V3, simulation)
    assert (profile.servo.offset_deg, contacts) == (pytest.approx(-5, abs=2.5), 0)


def test_with_no_wall_and_nobody_to_ask_calibration_is_refused_before_it_moves():
    simulation = built(BASIC)
    port = simulation.open(entrance())
    with connected(port, BASIC, simulation) as device, pytest.raises(NeedsWalls, match="close the"):
        calibrate(device, lambda words: None)
    assert not any(motor.rolled_mm for motor in port.board.world.physics.motors)


@pytest.mark.slow
def test_with_no_wall_the_operator_closes_the_cell_and_opens_it_again():
    simulation, maze = built(KIT), entrance()
    port = simulation.open(maze)
    assert calibrate_on(port, KIT, simulation).result.left_wheel.counts_per_mm
    assert port.board.world.maze == maze


@pytest.mark.slow
def test_a_lap_that_ends_beside_a_wall_is_followed_by_a_move_to_the_centre_line(monkeypatch):
    monkeypatch.setattr(warm_up, "TIGHTEST_BEND_MM", math.inf)  # as a stiff caster prevents bends
    simulation = built(BASIC, placement_deg=0)
    port = simulation.open(entrance("left", "right"))
    world = port.board.world
    world.put(world.place - 40, world.heading_rad)
    with connected(port, BASIC, simulation) as device:
        prepare(device)
    assert abs((world.place - world.arena.centre_of(START)).real) < 25
    assert port.board.contacts == 0


@pytest.mark.parametrize("share", [0.8, 0.87, 0.95, 1.2])
def test_half_turns_in_a_corridor_with_open_ends_are_not_taken_for_whole_ones(share):
    simulation = Simulation(KIT, Sim.PHYSICS, errors=NOMINAL)
    port = simulation.open(entrance("left", "right"))
    port.board.world.put(port.board.world.arena.centre_of(START), math.pi / 2)
    with connected(port, KIT, simulation) as device:
        odometry = Odometry(RawMoves(device), share * profile_scales(KIT), KIT.drive.track_mm)
        measure_track(odometry, range_survey.SURVEY)
    assert odometry.track_mm * share == pytest.approx(KIT.drive.track_mm, rel=0.03)


def test_a_calibration_move_that_the_board_cuts_short_is_finished(monkeypatch):
    def cut_short(raw, left_mm, right_mm, speed_mm_s, **options):
        share = next(shares, 1)
        return roll(raw, share * left_mm, share * right_mm, speed_mm_s, **options)

    simulation, roll, shares = built(KIT), RawMoves.roll, iter([0.3])
    monkeypatch.setattr(RawMoves, "roll", cut_short)
    with connected(simulation.open(entrance()), KIT, simulation) as device:
        odometry = Odometry(RawMoves(device), profile_scales(KIT), KIT.drive.track_mm)
        log = odometry.spin(math.pi / 2)
    assert odometry.headings(log.travel) == pytest.approx(math.pi / 2, abs=0.05)


@pytest.mark.slow
def test_an_error_in_the_first_spin_leaves_neither_the_robot_askew_nor_its_track_wrong(monkeypatch):
    def misjudge(odometry, survey):
        measure_track(odometry, survey)
        odometry.track_mm *= 1.02

    simulation, headings_deg = Simulation(KIT, Sim.PHYSICS, errors=NOMINAL), {}
    monkeypatch.setattr(with_encoders, "measure_track", misjudge)
    port = simulation.open(entrance("left", "right"))

    def note(step):
        headings_deg[step] = math.degrees(port.board.world.heading_rad) % 360

    with connected(port, KIT, simulation) as device:
        found = {key: value for key, value, _ in calibrate(device, note)}
    assert headings_deg["measuring the cell..."] == pytest.approx(90, abs=6)
    scale = (found["left_wheel.counts_per_mm"] + found["right_wheel.counts_per_mm"]) / 2
    true_counts = KIT.drive.track_mm * KIT.counts_per_mm(KIT.left_wheel)
    assert found["drive.track_mm"] * scale == pytest.approx(true_counts, rel=0.01)


def test_an_echo_from_the_end_of_a_wall_is_not_fitted_as_a_wall_of_the_cell(monkeypatch):
    reaches_mm = np.array([343, 202, np.nan, 98])
    monkeypatch.setattr(range_survey, "look_round", lambda device, spin: reaches_mm)
    simulation = built(KIT)
    with connected(simulation.open(entrance("right")), KIT, simulation) as device:
        odometry = Odometry(RawMoves(device), profile_scales(KIT), KIT.drive.track_mm)
        cell, walls_mm, _ = range_survey._find_walls(odometry, np.zeros(3))
    assert cell.walled == tuple(np.isfinite(walls_mm)) == (False, False, False, True)
