"""From the back wall to where the robot can spin, when its counts may be far from the profile's."""

import math

import numpy as np

from xagu.protocol.settings import Eye
from xagu.robot.profile import WHEELS, Changes, Infrared, Profile
from xagu.setup.fitting import PoorFit
from xagu.setup.odometry import Wheels, trace
from xagu.setup.rig import Floats, Log, Rig

WAKING_MM = 0.8
# (share of a cell to advance, heading in degrees). Infrared looks ahead, so it sees a turn at
# once. A sonar must roll on before a turn shows.
WIGGLE_BY_LIGHT = [(0.01, 0), (0.01, -2.5), (0.022, 2.5), (0.016, -1)]
WIGGLE_BY_SOUND = [(0.04, degrees) for degrees in (0, 0, 0, 0, 8, 8, -8, -8, -8, 6, 6)]
CANDIDATES = np.exp(np.linspace(-0.9, 0.9, 37))  # times the profile's counts a mm


def wake_wheels(rig: Rig) -> Changes:
    """Raise the volts until each wheel creeps. Returns the cure for an encoder that counts back."""
    profile, moved = rig.profile, np.zeros(2)
    enough = np.array(
        [max(2, WAKING_MM * profile.counts_per_mm(wheel)) for wheel in profile.wheels]
    )
    volts = np.array([0.45 * wheel.dead_band_volts + 0.05 for wheel in profile.wheels])
    while (asleep := np.abs(moved) < enough).any():
        if volts.max() > profile.battery.volts:
            side = WHEELS[int(asleep.argmax())].replace("_", " ")
            raise PoorFit(
                f"the {side} does not turn, or its encoder does not count; run `xagu check`"
            )
        before = rig.mark
        left_volts, right_volts = map(float, volts * asleep)
        rig.power(left_volts, right_volts, 0.05)
        rig.watch(0.04)
        moved += rig.since(before).travel
        volts *= 1.13
    return {
        f"{name}.encoder_reversed": not wheel.encoder_reversed
        for name, wheel, counts in zip(WHEELS, profile.wheels, moved, strict=True)
        if counts < 0
    }


def feel_the_way_out(rig: Rig) -> tuple[Wheels, Floats]:
    """Wiggle forward, and see which counts a mm explain the side walls. Returns the pose too."""
    profile = rig.profile
    nominal = np.array([profile.counts_per_mm(wheel) for wheel in profile.wheels])
    wheels = Wheels(rig, nominal, profile.drive.track_mm)
    cell_mm = profile.maze.cell_mm
    pose = np.array([profile.start_mm, 0, 0])
    for share, heading_deg in WIGGLE_BY_SOUND if profile.sonar else WIGGLE_BY_LIGHT:
        ahead_mm = share * cell_mm
        turn_limit = 2 * ahead_mm / wheels.track_mm  # so that no wheel backs toward the wall
        wheels.move(
            ahead_mm, np.clip(math.radians(heading_deg) - pose[2], -turn_limit, turn_limit), 40
        )
        rig.watch(0.4 if profile.sonar else 0.1)
        wheels.scales, pose = _explain(rig.since(0), nominal, profile)
    return wheels, pose


def _explain(log: Log, nominal: Floats, profile: Profile) -> tuple[Floats, Floats]:
    """The mean of all candidates, each weighed by how well it fits."""
    drift_mm, lever_mm, noise_mm = _sideways(log, profile)
    heard = np.isfinite(drift_mm)
    if heard.sum() < 5:
        raise PoorFit("it sees no wall on either side; put it in a cell with three walls")
    scores, guesses = [], []
    for left in CANDIDATES:
        for right in CANDIDATES:
            start = np.array([profile.start_mm, 0, 0])
            ahead, aside, heading = trace(
                log.counts, nominal * (left, right), profile.drive.track_mm, start
            )
            misses = (drift_mm - aside - lever_mm * heading)[heard] / noise_mm
            rolled = (ahead - ahead[0])[heard] / noise_mm
            misses, rolled = misses - misses.mean(), rolled - rolled.mean()
            askew = misses @ rolled / (rolled @ rolled + math.radians(2) ** -2)
            cost = np.sum((misses - askew * rolled) ** 2) + (askew / math.radians(2)) ** 2
            # The two wheels are likely to be wrong alike.
            scores.append(
                -cost / 2 - 4 * abs(math.log(left / right)) - math.log(left * right) ** 2 / 2
            )
            guesses.append(
                [math.log(left), math.log(right), ahead[-1], aside[-1], heading[-1] + askew]
            )
    best = np.average(guesses, axis=0, weights=np.exp(np.array(scores) - max(scores)))
    return nominal * np.exp(best[:2]), best[2:]


def _sideways(log: Log, profile: Profile) -> tuple[Floats, float, float]:
    """How far left the walls say that a point has moved, how far ahead it is, and the noise."""
    left = profile.sensors["left"]
    sides = log.sensors[:, [Eye.LEFT, Eye.RIGHT]]
    if not isinstance(left, Infrared):
        sides = np.where(sides < profile.half_width_mm, sides, np.nan)
        return (sides[:, 1] - sides[:, 0]) / 2, left.forward_mm, 3.0
    if (sides.mean(axis=0) < 15).any():
        raise PoorFit(
            "a side sensor sees no wall; put it in a cell with three walls, or run `xagu check`"
        )
    aim = math.radians(left.angle_deg)
    beam_mm = (profile.half_width_mm - left.left_mm) / math.sin(aim)
    # Ratios of light need no gain. The profile's curve gives them a rough size in mm.
    mm_per_log = math.sin(aim) / (
        2 * math.log(left.faintness(beam_mm + 1) / left.faintness(beam_mm))
    )
    lever_mm = left.forward_mm + beam_mm * math.cos(aim)
    # A matt wall is also brighter when the beam turns square to it.
    lever_mm += mm_per_log / math.tan(aim)
    return np.log(np.maximum(sides, 1)) @ [0.5, -0.5] * mm_per_log, lever_mm, 1.0
