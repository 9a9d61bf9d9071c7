"""Calibration of robots with encoders: what it measures, and what it refuses."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samples import KIT, UKMARSBOT, cardboard, each_robot
from xagu.calibration.fitting import PoorFit, refusing_nonsense
from xagu.calibration.procedure import calibrate
from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.robot.loading import load_profile
from xagu_sim.miswiring import miswired
from xagu_sim.world.errors import NOMINAL, around, exactly
from xagu_trials import calibration
from xagu_trials.runs import connected, looped_maze, trial


@pytest.mark.slow
@each_robot
@pytest.mark.parametrize("seed", [1, 2])
def test_a_badly_built_robot_finishes_a_maze_once_calibrated(robot, seed):
    outcome = calibration.before_and_after(robot, seed)
    assert (outcome.refusal, outcome.contacts, outcome.after) == (None, 0, True)
    assert outcome.seconds <= 90


@each_robot
def test_in_a_true_cell_calibration_finds_the_true_figures(robot):
    simulation = replace(calibration.badly_built(robot, 3, NOMINAL), baud=9600, latency_ms=40)
    found, _, _ = calibration.calibrated(robot, simulation)
    build, world = simulation.build, simulation.open(looped_maze(3, 0)).board.world
    assert found.drive.track_mm == pytest.approx(build.drive.track_mm, rel=0.025)
    lags_s = []
    for measured, true, motor in zip(found.wheels, build.wheels, world.physics.motors, strict=True):
        assert measured.counts_per_mm == pytest.approx(true.counts_per_mm, rel=0.025)
        if build.drive.driver == "TB6612":  # on an L298N, speed is no straight line in duty
            emf, kg = motor.forward_volts_per_mm_s, motor.rotor_kg + world.physics.chassis.kg / 2
            assert measured.mm_s_per_volt == pytest.approx(1 / emf, rel=0.15)
            lags_s.append(motor.ohms * kg / emf**2 / 1e6)
    if lags_s:  # a profile has one lag for both wheels
        assert found.drive.lag_s == pytest.approx(np.mean(lags_s), rel=0.25)
    for (_, sensor), counts in list(zip(found.infrared or (), world.reflected(), strict=True))[:2]:
        assert sensor.faintness(68.7) == pytest.approx(counts**-0.5, rel=0.08)


@pytest.mark.slow
@each_robot
@pytest.mark.parametrize("mistake", ["doubled-left-encoder", "reversed-right-encoder"])
def test_calibration_mends_an_encoder(robot, mistake):
    simulation = cardboard(miswired(robot, mistake))
    found, _, contacts = calibration.calibrated(robot, simulation)
    assert contacts == 0
    assert trial(looped_maze(3, 0), simulation, found).clean


def test_an_unequal_front_pair_is_not_taken_for_unequal_wheels():
    simulation = cardboard(UKMARSBOT, errors=replace(NOMINAL, fall_off_mismatch=around(1, 0.12)))
    found, _, _ = calibration.calibrated(UKMARSBOT, simulation)
    left, right = (
        measured.counts_per_mm / true.counts_per_mm
        for measured, true in zip(found.wheels, UKMARSBOT.wheels, strict=True)
    )
    assert left == pytest.approx(right, rel=0.007)


def refusal(robot, simulation, maze=None):
    port = simulation.open(maze or looped_maze(3, 0))
    with pytest.raises(PoorFit) as refused, connected(port, robot, simulation) as device:
        calibrate(device, lambda step: None)
    port.read(0.5)
    assert not port.board.motors_on
    return str(refused.value)


@each_robot
@pytest.mark.parametrize(
    "fault",
    [
        *("lift@0", "lift@20", "stall=left@0", "stall=right@25"),
        *("dead-sensor=left@0", "stuck-sensor=right@0"),
        pytest.param("stall=left@60", marks=pytest.mark.slow),
        pytest.param("dead-sensor=front@0", marks=pytest.mark.slow),
    ],
)
def test_a_broken_robot_is_refused_with_something_to_do(robot, fault):
    assert re.search("; (check|put|run|free) ", refusal(robot, cardboard(robot, faults=(fault,))))


@each_robot
def test_a_robot_with_no_walls_round_it_is_refused(robot):
    floor = Maze(Walls(Size(9, 9), Wall.OPEN), Pose(Cell(4, 4), Heading.NORTH), {Cell(0, 0)})
    assert "three walls" in refusal(robot, cardboard(robot), floor)


def test_infrared_in_a_cell_of_another_size_is_refused():
    built = UKMARSBOT.changed({"maze.cell_mm": 1.6 * UKMARSBOT.maze.cell_mm})
    assert "cell" in refusal(UKMARSBOT, cardboard(built))


@pytest.mark.slow
@each_robot
@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.floats(0, 50), st.sampled_from([(0, 1), (-32768, 32768), (0, 300), (32767, 32768)]))
def test_readings_that_turn_to_nonsense_end_in_a_refusal_or_a_profile(robot, from_s, span):
    simulation, random = cardboard(robot), np.random.default_rng(0)
    port = simulation.open(looped_maze(3, 0))

    class Garbling(list):
        def append(self, reading):
            nonsense = replace(reading, sensors=tuple(random.integers(*span, 4).tolist()))
            super().append(nonsense if port.now() > from_s else reading)

    with suppress(PoorFit), connected(port, robot, simulation) as device:
        device.readings = Garbling()
        assert all(np.isfinite(f.value).all() for f in calibrate(device, lambda step: None))


def test_arithmetic_that_fails_is_a_refusal_that_names_the_step():
    for fail in (lambda: np.linalg.inv(np.zeros((2, 2))), np.zeros(0).mean, np.zeros(0).max):
        with pytest.raises(PoorFit, match="while spinning"), refusing_nonsense(print) as announce:
            announce("spinning")
            fail()


@pytest.mark.slow
def test_calibration_keeps_comments_and_a_backup_and_refuses_a_poor_fit(xagu, tmp_path):
    path = tmp_path / "robot.toml"
    xagu("init", path, "--robot", "ukmarsbot")
    before = path.read_text()
    refused = xagu(
        "calibrate", "--sim", "physics", "--robot", path, "--save", "--miswire", "loose-left-motor"
    )
    assert (refused.status, path.read_text()) == (3, before)
    assert "left wheel does not turn" in refused.err
    result = xagu("calibrate", "--sim", "physics", "--robot", path, "--save")
    assert all(word in result.out for word in ("old", "new", "source", "left_wheel.counts_per_mm"))
    assert (tmp_path / "robot.toml.bak").read_text() == before
    assert "# between the middles of the tyres" in path.read_text()
    assert len(load_profile(path).infrared.left.curve) > 2


@pytest.mark.slow
@pytest.mark.avr
def test_calibration_works_through_a_port_on_the_real_image(xagu, served):
    with served("tabletop", "--sim", "avr", "--world", "cardboard") as port:
        report = xagu("calibrate", "--robot", "kit", "--port", port, "--yes", "--json").json
    found = {finding["key"]: finding["value"] for finding in report["findings"]}
    assert found["left_wheel.counts_per_mm"] == pytest.approx(
        KIT.counts_per_mm(KIT.left_wheel), rel=0.03
    )


@pytest.mark.parametrize("brightness", [0.45, 1.9])
def test_each_run_levels_its_infrared_on_the_start_cell(brightness):
    errors = replace(NOMINAL, infrared_gain=exactly(brightness))
    assert trial(looped_maze(5, 0), cardboard(UKMARSBOT, errors=errors)).clean
