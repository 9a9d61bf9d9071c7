"""Builds that are badly off their profile, before and after calibration."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from xagu.calibration.procedure import calibrate
from xagu.errors import RobotFault
from xagu.robot.profile import Profile
from xagu.robot.schema import WHEELS, changes_of
from xagu.session.simulation import Sim, SimulatedPort, Simulation, operator_for
from xagu_sim.world.errors import CARDBOARD, Errors, Range, around
from xagu_trials.runs import connected, looped_maze, trial


class Outcome(NamedTuple):
    """Whether a robot ran cleanly before and after calibration, and how the calibration went."""

    before: bool
    after: bool
    seconds: float
    contacts: int
    refusal: str | None


def badly_built(profile: Profile, seed: int, errors: Errors = CARDBOARD) -> Simulation:
    """Return a simulation of a robot that is far from its profile."""
    random = Random(f"build {seed}")

    def off(share: float) -> float:
        return random.uniform(1 - share, 1 + share)

    changes = {"drive.track_mm": profile.drive.track_mm * off(0.08)}
    counts = 2 ** random.uniform(-1, 1)
    for name, wheel in zip(WHEELS, profile.wheels, strict=True):
        changes[f"{name}.counts_per_mm"] = profile.counts_per_mm(wheel) * counts / off(0.03)
    errors = replace(
        errors,
        motor_gain=around(1, 0.25),
        gain_ratio=Range(0.8, 1.25),
        friction=Range(0.5, 1.6),  # which sets the dead band
        rotor_inertia=Range(0.5, 2),  # these two set the lag
        mass=Range(0.75, 1.5),
        infrared_gain=around(1, 0.4),
        infrared_fall_off=Range(1.4, 2.6),
    )
    return Simulation(profile.changed(changes), Sim.PHYSICS, seed=seed, errors=errors)


class Calibration(NamedTuple):
    """What came of a calibration."""

    result: Profile | str  # the new profile, or the refusal
    seconds: float
    contacts: int


def calibrated(profile: Profile, simulation: Simulation) -> Calibration:
    """Calibrate in a start cell that has three walls."""
    return calibrate_on(simulation.open(looped_maze(6, simulation.seed)), profile, simulation)


def calibrate_on(port: SimulatedPort, profile: Profile, simulation: Simulation) -> Calibration:
    """Calibrate the robot on a port that `simulation` has opened."""
    try:
        with connected(port, profile, simulation) as device:
            findings = calibrate(device, lambda step: None, operator_for(port, device.wait))
    except RobotFault as fault:
        return Calibration(str(fault), port.now(), port.board.contacts)
    return Calibration(profile.changed(changes_of(findings)), port.now(), port.board.contacts)


def before_and_after(profile: Profile, seed: int) -> Outcome:
    """Run a badly built robot with its profile as given, and again as calibrated."""
    simulation = badly_built(profile, seed)
    result, seconds, contacts = calibrated(profile, simulation)

    def finishes(belief: Profile) -> bool:
        return trial(looped_maze(6, seed), simulation, belief).clean

    if isinstance(result, str):
        return Outcome(finishes(profile), False, seconds, contacts, result)
    return Outcome(finishes(profile), finishes(result), seconds, contacts, None)
