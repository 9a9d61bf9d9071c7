"""Reads the clues that the maze or the start is not as the robot was told."""

import math
from itertools import dropwhile, islice, takewhile
from statistics import median

from xagu.errors import Cause, Stalled
from xagu.maze.geometry import HEADINGS, Cell, Heading, Turn
from xagu.maze.walls import Side, Wall, describe
from xagu.mission.diagnosis.clues import Clue, Clues, Weight
from xagu.mission.diagnosis.evidence import SOUND_CELLS, Evidence
from xagu.mission.diagnosis.robot_clues import USUAL_PERCENT
from xagu.mission.disturbances import Symptom
from xagu.mission.events import Phase
from xagu.mission.map_matching import better_start, differences, sightings

# Errors in the cell's size. With sensors that measure distance, healthy runs are within the first.
# With others, nine in ten are within the second, and nearly all within the third.
RANGED_OFF, GUESSED_OFF, CLEARLY_OFF = 0.062, 0.09, 0.125
OUTLIER_SHARE = 0.1  # few healthy runs have half as many
RANGED_CELLS = 3  # so that no one cell's crooked walls decide
FITTING_WALLS = 12  # of the drawing: a wrong start seldom gets that far
CHANGED_WALLS = 2  # as when one is moved; more are a robot out of place


def read_maze_clues(evidence: Evidence) -> Clues:
    """Yield every clue about the maze."""
    about_what_was_stated = (
        () if evidence.config.find_exit else (_entrance, _mirror, _drawing, _outer_wall)
    )
    for read in (_measured_cell, _cell_size, *about_what_was_stated, _start_cell, _changed_walls):
        yield from read(evidence)


def _measured_cell(evidence: Evidence) -> Clues:
    """A robot drives by the size that it measures, but much smaller cells leave it little room."""
    profile, cell_mm = evidence.profile, evidence.cell_mm
    # A robot that cannot drive measures nothing well.
    if evidence.sound_cells and math.log(cell_mm / profile.maze.cell_mm) < -CLEARLY_OFF:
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
    if borne_out or (abs(off) > CLEARLY_OFF and not evidence.was_sound):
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


def _entrance(evidence: Evidence) -> Clues:
    """A robot that is told the opposite heading turns about, and drives out of the entrance."""
    maze_map, (cell, heading) = evidence.map, evidence.config.course.start
    since = dropwhile(lambda reading: not reading.driven, maze_map.history)
    first = list(islice(sightings(since).items(), len(HEADINGS)))  # the way, and the next cell
    ahead = sightings(maze_map.history).get(maze_map.shared((cell, heading)))
    behind = maze_map.shared((cell, heading.turned(Turn.ABOUT)))
    if not (first and first[0][0] == behind and ahead is not Wall.CLOSED):
        return
    if all(wall is Wall.OPEN for _, wall in first):
        words = "the robot turned about, and drove out of its start cell onto open ground"
        yield Clue(Cause.START, Weight.NEARLY_SURE, words)
        # Open ground is as silent as the air, or as a dead sensor.
        yield Clue(Cause.MOVED, -2 * Weight.NEARLY_SURE)
        yield Clue(Cause.WIRING, -Weight.STRONG)


def _mirror(evidence: Evidence) -> Clues:
    """With swapped motors, a robot that scans by turning drives well but maps a mirror image."""
    maze_map, (start, heading) = evidence.map, evidence.config.course.start
    # An opening beside the start cell is more often a wrong start.
    in_start_cell = len(list(takewhile(lambda reading: not reading.driven, maze_map.history)))
    if not (maze_map.contradictions and maze_map.contradictions[0] > in_start_cell):
        return
    # With no drawing, a start in the next corner explains the same readings.
    if not (evidence.profile.ranger.scans_by_turning and (drawn := evidence.config.drawn)):
        return

    def mirrored(side: Side) -> Side:
        (x, y), way = side
        along_y = heading in (Heading.NORTH, Heading.SOUTH)
        cell = Cell(2 * start.x - x, y) if along_y else Cell(x, 2 * start.y - y)
        return cell, heading.turned(way.turn_to(heading))

    seen = {mirrored(side): wall for side, wall in sightings(maze_map.history).items()}
    if all(drawn.size.holds(cell) for cell, _ in seen) and not differences(seen, drawn):
        words = "it saw the maze as in a mirror, as if its left and right motors are swapped"
        yield Clue(Cause.WIRING, Weight.NEARLY_SURE, words)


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
    # A robot that is only in the wrong place still finds each wall on the grid.
    amiss = amiss or not evidence.walls_were_on_grid
    weight: int = Weight.FITTING if amiss else Weight.STRONG
    words = f"there is an opening in {describe(side)}, which should be the edge of the maze"
    if far := not (maze_map.known.is_outer((start.cell, side[1])) or evidence.config.drawn):
        yield Clue(Cause.MAZE_SIZE, weight, words)
    # From a wrong start, the inner walls that stand in for the edge soon have an opening.
    weight -= far + evidence.sound_cells // SOUND_CELLS
    # A robot at a wrong start contradicts what it was told, but never its own readings.
    yield Clue(Cause.START, weight - _inner_contradictions(evidence), words)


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
        yield Clue(
            Cause.MAZE_CHANGED,
            Weight.STRONG if alone and not evidence.has_one_sonar else Weight.POSSIBLE,
            words,
        )


def _inner_contradictions(evidence: Evidence) -> bool:
    maze_map = evidence.map
    return not all(
        maze_map.known.is_outer(maze_map.history[at].side) for at in maze_map.contradictions
    )
