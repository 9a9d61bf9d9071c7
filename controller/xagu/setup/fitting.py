"""Least squares, and how a calibration refuses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xagu.errors import RobotFault
from xagu.setup.rig import Floats


class PoorFit(RobotFault):
    def __init__(self, reason: str) -> None:
        super().__init__(f"calibration refused, and the profile is unchanged: {reason}")


class Line(NamedTuple):
    coefficients: Floats
    errors: Floats  # the standard error of each
    misfit: float  # root mean square


def regress(columns: list[Floats], values: Floats, what: str) -> Line:
    design = np.column_stack(columns)
    if len(values) <= len(columns) or np.linalg.matrix_rank(design) < len(columns):
        raise PoorFit(f"there were too few readings of {what}")
    coefficients = np.linalg.lstsq(design, values, rcond=None)[0].astype(float)
    misfit = float(
        np.sqrt(np.sum((design @ coefficients - values) ** 2) / (len(values) - len(columns)))
    )
    return Line(coefficients, misfit * np.sqrt(np.diag(np.linalg.inv(design.T @ design))), misfit)


def refine(
    misses: Callable[[Floats], Floats], guess: Floats, prior: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """Gauss-Newton with a prior, deaf to outliers. `misses` are in standard deviations, or NaN.

    Returns the parameters and their standard errors.
    """
    for _ in range(12):
        here = misses(guess)
        slopes = np.column_stack(
            [(misses(guess + 1e-4 * s) - here) / 1e-4 for s in np.diag(spread)]
        )
        usable = np.isfinite(slopes).all(axis=1)
        weights = 1 / (1 + (here[usable] / 3) ** 2)
        weighted = slopes[usable].T * weights
        inverse = np.linalg.inv(weighted @ slopes[usable] + np.eye(len(guess)))
        step = -inverse @ (weighted @ here[usable] + (guess - prior) / spread)
        guess = guess + spread * step / max(1, np.abs(step).max())
    return guess, spread * np.sqrt(np.diag(inverse))
