"""Calibration and the warm-up learn how a robot spins. The true motion is the judge."""

import cmath
import math
from dataclasses import replace
from statistics import fmean

import pytest

from samples import BASIC
from xagu.device.raw_moves import RawMoves
from xagu.errors import RobotFault
from xagu.localisation.start import prepare
from xagu.localisation.start_cell import measure_cell
from xagu.robot.loading import load_profile
from xagu.session.simulation import Sim, Simulation
from xagu_sim.world.errors import NOMINAL, exactly
from xagu_trials.calibration import calibrated
from xagu_trials.runs import connected, looped_maze

V3 = load_profile("elegoo-v3")
SMOOTH, GRIPPY = 0.4, 0.95


def built(robot, seed=0, **figures):
    errors = replace(NOMINAL, **{name: exactly(value) for name, value in figures.items()})
    return Simulation(robot, Sim.PHYSICS, seed=seed, errors=errors)


def warmed_up(profile, simulation):
    port = simulation.open(looped_maze(4, 0))
    with connected(port, profile, simulation) as device:
        prepare(device)
    assert port.board.contacts == 0
    return device.profile


def quarter_turn(profile, simulation, way=1):
    """Dash, and spin for as long as the board would. Return the true degrees and pivot."""
    roomy = replace(simulation, build=simulation.build.changed({"maze.cell_mm": 1000}))
    port, known = roomy.open(looped_maze(2, 0)), profile.odometer.reckoning()
    world, (left, right) = port.board.world, known.volts
    with connected(port, roomy.build, roomy) as device:
        raw, effort = RawMoves(device), way * known.spin_effort
        raw.power(left, right, 0.8)
        raw.wait(0.3)
        place, heading_rad = world.place, world.heading_rad
        seconds = math.pi / 2 / known.spin_rad_s + known.spin_delay_s[way < 0]
        raw.power(-effort * left, effort * right, seconds)
        raw.wait(0.3)
    turn_rad = world.heading_rad - heading_rad
    moved = (world.place - place) / cmath.rect(1, heading_rad)
    return way * math.degrees(turn_rad), moved / (1 - cmath.rect(1, turn_rad))


def assert_spins_briskly(profile, simulation):
    assert 160 < math.degrees(profile.odometer.reckoning().spin_rad_s) < 260
    assert quarter_turn(profile, simulation)[0] == pytest.approx(90, abs=10)


@pytest.mark.slow
def test_a_car_spins_briskly_on_another_floor_than_it_was_calibrated_on():
    smooth, grippy = (built(V3, car_floor_friction=grip) for grip in (SMOOTH, GRIPPY))
    on_smooth = calibrated(V3, smooth).result
    assert_spins_briskly(on_smooth, smooth)
    on_grippy = warmed_up(on_smooth, grippy)
    assert_spins_briskly(on_grippy, grippy)
    assert quarter_turn(on_smooth, grippy)[0] < 60  # so the warm-up had to adapt
    assert_spins_briskly(warmed_up(on_grippy, smooth), smooth)


@pytest.mark.slow
def test_a_car_whose_profile_has_no_spin_power_or_pivot_learns_both_in_its_warm_up():
    stored = V3.changed({"reckoning.spin_share": 0.9})
    grippy = built(V3, car_floor_friction=GRIPPY, car_mass_behind_mm=8)
    learned = warmed_up(stored, grippy)
    assert_spins_briskly(learned, grippy)
    assert learned.reckoning.pivot_mm[0] < -10


@pytest.mark.slow
@pytest.mark.parametrize("behind_mm", [-10, 20])
def test_a_car_learns_its_pivot_without_touching_a_wall(behind_mm):
    simulation = built(V3, car_floor_friction=0.8, car_mass_behind_mm=behind_mm)
    profile, _, contacts = calibrated(V3, simulation)
    pivot = fmean(quarter_turn(profile, simulation, way)[1].real for way in (1, -1))
    assert contacts == 0
    assert abs(pivot) > 15
    assert profile.odometer.reckoning().pivot_mm[0] == pytest.approx(pivot, abs=10)


def test_a_cell_that_is_too_small_for_the_pivot_is_refused_with_a_size_that_would_do():
    def applied(cell_mm, pivot_mm):
        car = V3.changed({"maze.cell_mm": cell_mm, "reckoning.pivot_mm": [pivot_mm, 0]})
        half_mm = car.half_width_mm
        return measure_cell(car, [math.nan, half_mm, math.nan, half_mm]).applied_to(car)

    applied(340, 0)
    applied(V3.maze.cell_mm, -V3.drive.wheelbase_mm / 2)
    with pytest.raises(RobotFault, match=r"too small .* build cells of 440 mm"):
        applied(340, -50)


@pytest.mark.slow
def test_a_robot_that_is_slow_to_start_spinning_makes_true_quarter_turns():
    degrees = []
    for seed in range(3):
        simulation = built(BASIC, seed, yaw_inertia=9)
        profile = calibrated(BASIC, simulation).result
        degrees += [quarter_turn(profile, simulation, way)[0] for way in (1, -1)]
    assert fmean(degrees) == pytest.approx(90, abs=3)
