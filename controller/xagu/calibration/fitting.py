"""What the calibration procedures share for fitting readings, and for refusing a poor fit."""

import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from xagu.errors import RobotFault
from xagu.robot.parts.part import Floats
from xagu.robot.profile import Profile
from xagu.robot.schema import Finding

GYRO_GAINS = (0.85, 1.15)  # the datasheet allows 3 %, and a tilt of 20 degrees takes 6 %
TOO_FEW_WALLS = (
    "the robot has too few walls round it to measure by; put it in a cell with three walls, or "
    "close the entrance and any open side but one while it calibrates. If it has three walls "
    "already, run `xagu check`"
)


class PoorFit(RobotFault):
    """A calibration was refused, because the readings do not support a result."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"calibration refused, and the profile is unchanged: {reason}")


class NeedsWalls(PoorFit):
    """The robot cannot be calibrated with the walls that its cell has."""

    def __init__(self, reason: str = TOO_FEW_WALLS) -> None:
        super().__init__(reason)


class Doorkeeper(Protocol):
    """The person, real or simulated, who changes the start cell's walls for a calibration."""

    def close_cell(self) -> None:
        """Give the cell three walls, and put the robot back in it, facing the open side."""

    def open_cell(self) -> None:
        """Take away the walls that `close_cell` added."""


@contextmanager
def refusing_nonsense(announce: Callable[[str], None]) -> Iterator[Callable[[str], None]]:
    """Turn arithmetic that fails on bad readings into a PoorFit that names the step.

    Announce each step through the function that this yields.
    """
    steps = ["starting"]

    def begin(step: str) -> None:
        steps.append(step)
        announce(step)

    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)  # NumPy only warns when it makes a NaN
        try:
            yield begin
        except (ArithmeticError, IndexError, RuntimeWarning, ValueError, struct.error) as error:
            raise PoorFit(
                f"the readings made no sense while {steps[-1]}; put the robot in a cell with "
                "three walls, and run `xagu check`"
            ) from error


def fit_polynomial(x: Floats, y: Floats, degree: int, what: str) -> Floats:
    """Return least-squares coefficients, highest power first. `what` names the thing read."""
    design = np.vander(x, degree + 1)
    if len(y) <= degree + 1 or np.linalg.matrix_rank(design) <= degree:
        raise PoorFit(f"there were too few readings of {what}")
    return np.linalg.lstsq(design, y, rcond=None)[0].astype(float)


def gyro_findings(profile: Profile, felt_share: float, quality: str) -> list[Finding]:
    """Return the gyro's new gain, from the share of a turn that it felt at its present gain."""
    if not profile.gyro:
        return []
    gain = profile.gyro.gain * felt_share
    if not GYRO_GAINS[0] < gain < GYRO_GAINS[1]:
        raise PoorFit(f"the gyro feels {gain:.0%} of each turn; run `xagu check`")
    return [Finding("gyro.gain", round(gain, 3), quality)]
