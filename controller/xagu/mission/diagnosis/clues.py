"""Reads clues to the cause of a fault from the evidence of a run."""

import math
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby, islice, pairwise, takewhile
from statistics import median
from typing import NamedTuple

import numpy as np

from xagu.errors import Cause, Stalled, Stuck
from xagu.maze.geometry import Turn
from xagu.maze.walls import Wall, describe
from xagu.mission.diagnosis.evidence import SOUND_CELLS, Evidence
from xagu.mission.diagnosis.motion_test import Finding
from xagu.mission.disturbances import BLIND_S, Symptom
from xagu.mission.events import Phase
from xagu.mission.map_matching import better_start, sightings
from xagu.protocol.messages import Readings, wrapped
from xagu.protocol.settings import Beam

AT_ONCE_S = 1.5
FIRST_CELLS = 2  # a wiring mistake shows by the first turn, or the first wall's end
GRIP_MM_S2 = 4400  # at which a light body's tyres begin to slide
LEAST_SILENCE, LONG_SILENCE = 2, 12  # readings; a robot is past any one opening before the second
DASHES, LEAST_DASH_MM = 2, 20  # of the first three; one may hear a wall's end instead
FIRST_TURN_MOVES = 6  # in which a car that is learning makes its first quarter turn
DEAF_S = 6  # in which a robot with one sonar has faced every way
PACES = 8  # about a second's driving
WEAK = 0.6  # of the first pace
USUAL_VEER_DEG_M, USUAL_PERCENT = 11, 3  # the most that the board learns of sound wheels
# Errors in the cell's size. With sensors that measure distance, healthy runs are within the first.
# With others, nine in ten are within the second, and nearly all within the third.
RANGED_OFF, GUESSED_OFF, CLEARLY_OFF = 0.062, 0.09, 0.125
OUTLIER_SHARE = 0.1  # few healthy runs have half as many
RANGED_CELLS = 3  # so that no one cell's crooked walls decide
FITTING_WALLS = 12  # of the drawing: a wrong start seldom gets that far
CHANGED_WALLS = 2  # as when one is moved; more are a robot out of place


class Weight(IntEnum):
    """How strongly a clue points to its cause. Weights add up, as log odds do."""

    POSSIBLE = 1
    FITTING = 2
    LIKELY = 3
    STRONG = 5
    NEARLY_SURE = 9


class Clue(NamedTuple):
    """One piece of evidence for a cause, with the words that describe it to the user."""

    cause: Cause
    weight: int  # negative if the clue speaks against the cause
    shown: str = ""


Clues = Iterator[Clue]


def read_clues(evidence: Evidence) -> Clues:
    """Yield every clue. Where two causes weigh the same, the one that is yielded first wins."""
    about_the_robot = _motion_test, _speed, _lift, _warm_up, _mirrored, _onset, _sensors, _wheels, _power
    about_what_was_stated = () if evidence.config.find_exit else (_drawing, _outer_wall)
    for read in (*about_the_robot, _measured_cell, _cell_size, *about_what_was_stated, _start_cell, _changed_walls):
        yield from read(evidence)


def _motion_test(evidence: Evidence) -> Clues:
    """What the robot could do after the fault is the most direct evidence of its drive."""
    if not (finding := evidence.finding):
        return
    decisive = 2 * Weight.NEARLY_SURE  # a robot that cannot move leaves false clues of every kind
    match finding:
        case Finding.SOUND:
            for cause in (Cause.BATTERY, Cause.BLOCKED, Cause.FLOOR):
                yield Clue(cause, -decisive)
            if evidence.set_off:  # motors that are swapped seldom get through the warm-up
                yield Clue(Cause.WIRING, -Weight.FITTING)
        case Finding.DEAF:
            has_heard = any(any(readings.sensors) for readings in evidence.samples)
            yield Clue(Cause.MOVED if has_heard else Cause.WIRING, decisive, finding)
        case Finding.UNFELT:
            yield Clue(Cause.WIRING, decisive, finding)
        case Finding.CANNOT_TURN:
            yield Clue(Cause.FLOOR, decisive, finding)
        case Finding.LEFT_STILL | Finding.RIGHT_STILL:
            yield Clue(Cause.BLOCKED, decisive, finding)
            yield Clue(Cause.WIRING, decisive - Weight.STRONG * evidence.set_off, finding)
        case Finding.WEAK:
            yield Clue(Cause.BATTERY, decisive, finding)
        case Finding.HELD:
            yield Clue(Cause.BLOCKED, decisive, finding)
            yield Clue(Cause.BATTERY, decisive - Weight.STRONG, finding)


def _warm_up(evidence: Evidence) -> Clues:
    """A miswired robot spins or backs where it should dash at the wall ahead."""
    if evidence.set_off:
        return
    if sum(mm > LEAST_DASH_MM for mm in islice(_dashes_mm(evidence), DASHES + 1)) >= DASHES:
        words = "the robot's first dashes went well, and its later moves did not"
        for cause in (Cause.MOVED, Cause.BLOCKED, Cause.BATTERY):
            yield Clue(cause, Weight.FITTING, words)
        if not evidence.profile.chassis.steers:  # its later moves are spins
            yield Clue(Cause.FLOOR, Weight.FITTING, words)
            if evidence.finding is Finding.SOUND:  # swapped motors spin the wrong way
                yield Clue(Cause.WIRING, Weight.LIKELY, words)
    else:
        yield Clue(Cause.WIRING, Weight.LIKELY, "the robot did not move as it was told")
        yield Clue(Cause.BATTERY, Weight.FITTING, "the robot did not move far enough")


def _mirrored(evidence: Evidence) -> Clues:
    """After a car's first turn to the left, the way out of its cell must be on its right."""
    ranger, rests = evidence.profile.ranger, evidence.rests
    if ranger.reads_continuously or not rests:
        return
    for before, after in pairwise(rests):
        left, right = _volt_ticks(before, after)
        if left * right < 0:
            break
    else:
        return
    cell_mm = evidence.profile.maze.cell_mm
    if not max(before.sensors[:2]) < cell_mm < before.sensors[Beam.FRONT]:
        return
    toward, away = (Beam.LEFT, Beam.RIGHT) if right > 0 else (Beam.RIGHT, Beam.LEFT)
    way_out_mm = before.sensors[Beam.FRONT] + ranger.sensors["front"].forward_mm
    for rest in rests[rests.index(after) :][:FIRST_TURN_MOVES]:
        if abs(rest.sensors[away] - way_out_mm) < cell_mm / 5:
            return
        if abs(rest.sensors[toward] - way_out_mm) < cell_mm / 5:
            words = "the robot turned one way, and its sonar heard it turn the other"
            yield Clue(Cause.WIRING, Weight.NEARLY_SURE, words)
            return


def _dashes_mm(evidence: Evidence) -> Iterator[float]:
    """Yield how far the robot went as it was told, whenever both motors drove the same way."""
    for before, after in pairwise(evidence.rests):
        left, right = _volt_ticks(before, after)
        if left * right > 0:
            yield math.copysign(1, left) * evidence.profile.odometer.gone_mm(before, after)


def _volt_ticks(before: Readings, after: Readings) -> list[int]:
    return [wrapped(b - a) for a, b in zip(before.volt_ticks, after.volt_ticks, strict=True)]


def _onset(evidence: Evidence) -> Clues:
    """Sudden trouble after a good start came from outside. Early trouble is the robot's own."""
    cells, onset_s = evidence.sound_cells, evidence.onset_s
    if not evidence.set_off:
        return
    stalled = isinstance(evidence.fault, Stalled) and not evidence.contradicted_s
    if stalled and evidence.now_s - onset_s < AT_ONCE_S:
        weight = Weight.LIKELY + 1 if cells else Weight.FITTING
        yield Clue(Cause.BLOCKED, weight, "nothing else was amiss")
    if cells < FIRST_CELLS and not isinstance(evidence.fault, Stuck):
        weight = Weight.STRONG if stalled and not evidence.entered_s else Weight.LIKELY
        weight = weight if len(evidence.entered_s) < SOUND_CELLS - 1 else Weight.POSSIBLE
        yield Clue(Cause.WIRING, weight, "the first moves went wrong")
    if evidence.was_sound:
        words = f"the walls fitted for {cells} cells, and the first misfit came at {onset_s:.0f} s"
        yield Clue(Cause.MOVED, Weight.LIKELY, words)
    else:
        words = f"the first reading that did not fit the map came at {onset_s:.0f} s"
        # A robot with one sonar cannot notice a hand, so that it noticed none means nothing.
        yield Clue(Cause.MOVED, Weight.POSSIBLE + evidence.has_one_sonar * min(2, 1 + cells), words)
        if evidence.profile.odometer.counts_travel:
            yield Clue(Cause.CALIBRATION, Weight.FITTING, "the robot got lost within a few cells")


def _lift(evidence: Evidence) -> Clues:
    for at_s, sign in evidence.disturbances:
        if sign in (Symptom.BLIND, Symptom.LIGHT) and 0 <= at_s - evidence.onset_s < AT_ONCE_S:
            yield Clue(Cause.MOVED, Weight.NEARLY_SURE - 2, f"at {at_s:.0f} s {sign}")
            return
    heard_s = max((at_s for at_s, r in evidence.readings if any(r.sensors)), default=math.inf)
    if evidence.profile.ranger.scans_by_turning and evidence.now_s - heard_s > DEAF_S:
        yield Clue(Cause.MOVED, Weight.NEARLY_SURE, f"from {heard_s:.0f} s it heard no wall")
    # The board sends no beliefs during the warm-up.
    if evidence.phase is Phase.WARM_UP and evidence.profile.ranger.watches_all_round:
        for blind, run in groupby(evidence.readings, lambda timed: not any(timed[1].sensors)):
            times_s = [at_s for at_s, _ in run]
            if blind and times_s[-1] - times_s[0] > BLIND_S:
                yield Clue(Cause.MOVED, Weight.STRONG + 1, f"at {times_s[0]:.0f} s {Symptom.BLIND}")
                return


def _wheels(evidence: Evidence) -> Clues:
    belief, counts = evidence.last_sound_belief, evidence.profile.odometer.counts_travel
    if not (belief and counts and evidence.sound_cells >= FIRST_CELLS):
        return
    veer, turn, distance = belief.wheels
    for amount, usual, words in (
        (veer, USUAL_VEER_DEG_M, f"the robot veers by {abs(veer)}° a metre"),
        (turn, USUAL_PERCENT, f"turns are at least {abs(turn)} % too {_much(turn)}"),
        (distance, USUAL_PERCENT, f"moves are at least {abs(distance)} % too {_much(distance)}"),
    ):
        if abs(amount) > usual:
            yield Clue(Cause.CALIBRATION, Weight.LIKELY, words)


def _sensors(evidence: Evidence) -> Clues:
    ranger, samples = evidence.profile.ranger, evidence.samples
    # A sonar on a servo has been moved by the last reading, perhaps to a crossroads.
    if samples and (words := ranger.crossed(samples if ranger.reads_continuously else evidence.start_samples)):
        yield Clue(Cause.WIRING, Weight.NEARLY_SURE, words)
    name, silence = max(ranger.silences(samples).items(), key=lambda item: item[1])
    if silence < LEAST_SILENCE:
        return
    if ranger.measures_distance:  # for a while, a sound sensor may face a slant
        out_of_reach = "front" in name and evidence.set_off and not evidence.has_turned
        telling = silence > len(samples) / 2 and not out_of_reach
    else:  # and pressed on a wall, a sound sensor sees nothing either
        before = [readings for at_s, readings in evidence.readings if at_s <= evidence.onset_s]
        drove_on = evidence.cells_between(evidence.readings[-silence][0], math.inf) >= SOUND_CELLS
        telling = drove_on or ranger.silences(before)[name] >= LEAST_SILENCE
    weight = Weight.STRONG + 1 if telling and silence >= LONG_SILENCE else Weight.POSSIBLE
    yield Clue(Cause.WIRING, weight, f"the {name.split('_')[0]} sensor had been seeing nothing")


def _power(evidence: Evidence) -> Clues:
    """Infer a flat battery, for a robot that cannot measure its voltage."""
    if evidence.profile.battery.pin is not None:
        return
    if isinstance(evidence.fault, Stuck):
        yield Clue(Cause.BATTERY, Weight.STRONG, "the motors no longer move the robot")
    elif isinstance(evidence.fault, Stalled):
        yield Clue(Cause.BATTERY, Weight.FITTING, "the motors could not keep up")
    if not evidence.profile.ranger.reads_continuously:
        return
    # A robot with encoders also creeps on purpose, so it is judged over more paces.
    paces, last = list(_paces(evidence)), PACES * (1 + 2 * evidence.profile.odometer.counts_travel)
    if len(paces) >= 2 * last and (first := np.median(paces[: min(len(paces) // 2, 2 * last)])) > 0:
        # Take the best recent paces, as running into a wall slows the robot too.
        share = np.percentile(paces[-last:], 75) / first
        if share < WEAK:
            words = f"the same power moved the robot only {max(0, share):.0%} as far as at first"
            yield Clue(Cause.BATTERY, Weight.STRONG, words)


def _speed(evidence: Evidence) -> Clues:
    motion, times = evidence.profile.motion, evidence.speed
    load = max(motion.acceleration_mm_s2, motion.cornering_mm_s2 or 0)
    if not evidence.set_off:
        return
    if times > 1:
        words = f"the robot raced at {times:g} times its usual speed"
        yield Clue(Cause.SPEED, Weight.NEARLY_SURE - 1, words)
    elif load > GRIP_MM_S2:
        words = f"the profile asks for {load:.0f} mm/s², and tyres give about {GRIP_MM_S2}"
        yield Clue(Cause.SPEED, Weight.NEARLY_SURE - 1, words)
    elif evidence.phase is Phase.RACE and not evidence.profile.odometer.has_one_speed:
        yield Clue(Cause.SPEED, Weight.FITTING, "only the race went wrong")


def _much(percent: int) -> str:
    return "long" if percent > 0 else "short"


def _paces(evidence: Evidence) -> Iterator[float]:
    """Yield distance per volt-second, wherever both motors drove forward throughout."""
    samples = evidence.samples
    for before, after in zip(samples, samples[2:], strict=False):
        volts = _volt_ticks(before, after)
        idle = wrapped(after.ticks - before.ticks - after.driven_ticks + before.driven_ticks)
        gone_mm = evidence.profile.odometer.gone_mm(before, after)
        if min(volts) > 0 and not idle and not math.isnan(gone_mm):
            yield gone_mm / sum(volts)


def _measured_cell(evidence: Evidence) -> Clues:
    """A car drives by the size that it measures in its start cell, but that may not suit it."""
    profile, cell_mm = evidence.profile, evidence.cell_mm
    if profile.ranger.reads_continuously:
        return
    if not evidence.set_off:
        cell_mm = profile.ranger.cell_mm(evidence.start_samples) or cell_mm
    if abs(math.log(cell_mm / profile.maze.cell_mm)) > GUESSED_OFF:
        sizes = f"about {round(cell_mm, -1):.0f} mm, and not {profile.maze.cell_mm:g}"
        yield Clue(Cause.CELL_SIZE, Weight.STRONG + 1, f"the cells measure {sizes}")


def _cell_size(evidence: Evidence) -> Clues:
    ranger, told_mm = evidence.profile.ranger, evidence.cell_mm
    if abs(off := _cells_off(evidence)) < RANGED_OFF:
        return
    sizes = f"about {round(told_mm * math.exp(off), -1):.0f} mm, and not {told_mm:g}"
    if ranger.measures_distance:
        yield Clue(Cause.CELL_SIZE, Weight.NEARLY_SURE, f"the cells measure {sizes}")
        return
    # Dull walls look far off too, but only larger cells also make its moves seem short.
    belief = evidence.last_sound_belief
    borne_out = belief and belief.wheels[2] * math.copysign(1, off) < -USUAL_PERCENT
    weight: int = Weight.POSSIBLE
    if borne_out or abs(off) > CLEARLY_OFF:
        weight = Weight.NEARLY_SURE - 1 if evidence.disturbances or borne_out else Weight.STRONG
    elif abs(off) > GUESSED_OFF:
        weight = Weight.STRONG - 1
    if borne_out or not evidence.was_sound or abs(off) > CLEARLY_OFF:
        yield Clue(Cause.CELL_SIZE, weight, f"the start cell seems to be {sizes}")


def cells_misfit(evidence: Evidence, differences: int) -> bool:
    """Whether the cell size is so far off that the robot may have miscounted cells unnoticed."""
    off = abs(_cells_off(evidence))
    if evidence.profile.ranger.measures_distance:
        return off > CLEARLY_OFF
    # Dull walls alone change neither the fixes nor the distances.
    stretched = any(abs(belief.wheels[2]) > USUAL_PERCENT for _, belief in evidence.beliefs)
    troubled = differences > 1 or (stretched and evidence.map.contradictions)
    return off > CLEARLY_OFF and bool(troubled or evidence.outlier_share > OUTLIER_SHARE)


def _cells_off(evidence: Evidence) -> float:
    """The log of the measured cell size over the board's, or 0 if the sensors cannot tell."""
    profile = evidence.profile
    if not profile.ranger.reads_continuously:  # its two sides are not heard from one place
        return 0
    if not profile.ranger.measures_distance:
        cell_mm = profile.ranger.cell_mm(evidence.samples)
    else:
        widths = [mm for cell in evidence.square_samples if (mm := profile.ranger.cell_mm(cell))]
        cell_mm = median(widths) if len(widths) >= RANGED_CELLS else None
    return math.log(cell_mm / evidence.cell_mm) if cell_mm else 0


def _drawing(evidence: Evidence) -> Clues:
    history, start = evidence.map.history, evidence.config.course.start
    drawn = evidence.config.drawn or evidence.map.first
    if all(drawn[side] is Wall.UNKNOWN for side in drawn.inner_sides()):
        return
    stalled = isinstance(evidence.fault, Stalled)
    shift = better_start(sightings(history), start, drawn)
    fitting = list(takewhile(lambda reading: drawn.physical(reading.side) is reading.wall, history))
    # A disturbance in the first cell cannot have moved the robot far.
    disturbed = evidence.disturbances and evidence.cells_between(0, evidence.disturbances[0].at_s)
    if shift and not (disturbed or _inner_contradictions(evidence) or stalled):
        cell, heading = shift.true
        words = f"what the robot saw fits the maze from {cell}, facing {heading.name.lower()}"
        # A robot is started with its tail on a wall, or in an entrance.
        backed = drawn[cell, heading.turned(Turn.ABOUT)] is not Wall.OPEN
        cause = Cause.START if backed or not evidence.was_sound else Cause.MOVED
        many = len(sightings(history)) >= FITTING_WALLS
        yield Clue(cause, Weight.NEARLY_SURE + 2 if many else Weight.STRONG + 1, words)
    elif len(sightings(fitting)) >= FITTING_WALLS:
        yield Clue(Cause.START, -Weight.STRONG)
    elif history and not shift:
        yield Clue(Cause.START, -Weight.LIKELY)


def _outer_wall(evidence: Evidence) -> Clues:
    """An opening where the maze should end tells most if nothing else is amiss."""
    maze_map, start = evidence.map, evidence.config.course.start
    if not ((side := maze_map.lost_at) and maze_map.must_be_closed(side)):
        return
    amiss = evidence.disturbances or _inner_contradictions(evidence)
    weight = Weight.FITTING if amiss else Weight.STRONG
    words = f"there is an opening in {describe(side)}, which should be the edge of the maze"
    if far := not (maze_map.known.is_outer((start.cell, side[1])) or evidence.config.drawn):
        yield Clue(Cause.MAZE_SIZE, weight, words)
    yield Clue(Cause.START, weight - far - evidence.was_sound, words)


def _start_cell(evidence: Evidence) -> Clues:
    if evidence.phase is Phase.WARM_UP and not any(r.driven_ticks for r in evidence.samples):
        yield Clue(Cause.START, Weight.STRONG, "the robot's cell lacks its side walls")


def _changed_walls(evidence: Evidence) -> Clues:
    maze_map = evidence.map
    if 0 < len(sides := maze_map.changed) <= CHANGED_WALLS:
        has_appeared = maze_map.wall(sides[0]) is Wall.CLOSED
        words = f"{describe(sides[0])} has {'appeared' if has_appeared else 'gone'}"
        signs = {sign for _, sign in evidence.disturbances}
        if has_appeared and evidence.profile.cornering_mm_s2:
            signs.discard(Symptom.JOLT)  # which is how a robot meets a new wall on a racing line
        alone = len(maze_map.contradictions) == len(sides) and not signs
        yield Clue(Cause.MAZE_CHANGED, Weight.STRONG if alone and not evidence.has_one_sonar else Weight.POSSIBLE, words)


def _inner_contradictions(evidence: Evidence) -> bool:
    maze_map = evidence.map
    return not all(
        maze_map.known.is_outer(maze_map.history[at].side) for at in maze_map.contradictions
    )
