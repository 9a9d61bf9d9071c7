"""Map matching: finds the other places in the maze that would explain the robot's readings."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from xagu.maze.geometry import HEADINGS, Cell, Heading, Pose, Turn
from xagu.maze.model import Course
from xagu.maze.routes import optimistic_distances, shortest_route
from xagu.maze.walls import Side, Wall, Walls
from xagu.mission.map import Map, Reading

FURTHEST_PUSH = 2  # cells, either way
UNNOTICED_READINGS = 8  # two cells' worth, which may have come from the wrong place
TRIED_CONTRADICTIONS = 12  # the most recent; a lost robot is stopped before it has more
LEAST_AGREEMENT, LEAST_LEAD = 6, 3  # walls: one place in 64 would fit by chance
DIFFERENCE_COST = 5  # in walls that agree, as one reading in 32 or more may be wrong
SURE_LEAD = 12  # walls that only one start explains: one in 4,096 by chance
MISFIT_RATIO = 3  # times fewer differences, for another start to be the true one

Sightings = Mapping[Side, Wall]


class Shift(NamedTuple):
    """A rigid move of the map, from where the robot believed itself to where it may have been."""

    believed: Pose
    true: Pose

    def __call__(self, side: Side) -> Side:
        (x, y), heading = side
        turn = self.believed.heading.turn_to(self.true.heading)
        dx, dy = x - self.believed.cell.x, y - self.believed.cell.y
        for _ in range(turn):
            dx, dy = dy, -dx
        return Cell(self.true.cell.x + dx, self.true.cell.y + dy), heading.turned(turn)

    def cell(self, believed: Cell) -> Cell:
        return self((believed, Heading.NORTH))[0]


class _Fit(NamedTuple):
    """How well the readings fit the walls under one shift."""

    differing: int
    agreeing: int
    shift: Shift


def sightings(readings: Iterable[Reading]) -> Sightings:
    """Return the latest reading of each wall."""
    return {reading.side: reading.wall for reading in readings}


def differences(seen: Sightings, walls: Walls) -> list[Side]:
    """Return the sides where the readings contradict the walls."""
    return [s for s, wall in seen.items() if walls.physical(s) not in (wall, Wall.UNKNOWN)]


def better_start(seen: Sightings, start: Pose, drawn: Walls) -> Shift | None:
    """Return another start from which the readings fit the drawing much better, if any."""
    if not (stated := len(differences(seen, drawn))):
        return None
    most = (stated - 1) // MISFIT_RATIO
    fits = [fit for fit in _fits(seen, drawn, start, drawn.size.cells(), most) if fit.agreeing]
    best = min(fits, key=lambda fit: (fit.differing, -fit.agreeing), default=None)
    return best and best.shift


def rival_starts(maze_map: Map, told: Walls, course: Course) -> Iterator[Shift]:
    """Yield other starts that fit the readings, and from which the goal would have been missed."""
    size, readings = told.size, -1
    for start in product(size.cells(), HEADINGS):
        if readings != len(maze_map.history):  # the caller reads more walls between two rivals
            readings, seen = len(maze_map.history), maze_map.seen
            xs, ys = zip(course.start.cell, *(cell for cell, _ in seen), strict=True)
            corners = Cell(min(xs), min(ys)), Cell(max(xs), max(ys))
        shift = Shift(course.start, Pose(*start))
        inside = all(size.holds(shift.cell(corner)) for corner in corners)
        if (
            inside
            and _is_rival(seen, told, shift)
            and {*map(shift.cell, course.goal)} != course.goal
        ):
            yield shift


def start_telling_wall(maze_map: Map, told: Walls, rival: Shift, here: Cell) -> Side | None:
    """Return the nearest unread wall that may rule out a rival start, or else the stated one."""
    if not _is_rival(maze_map.seen, told, rival):
        return None
    sides = product(optimistic_distances(maze_map.known, {here}), HEADINGS)
    walls = ((side, _wall_at(told, rival(side))) for side in sides if not maze_map.has_read(side))
    telling = [(side, wall) for side, wall in walls if wall is not told.physical(side)]
    return min(telling, key=lambda pair: pair[1] is Wall.UNKNOWN, default=[None])[0]


def _is_rival(seen: Sightings, told: Walls, shift: Shift) -> bool:
    lead = 0
    for side, wall in seen.items():
        here, there = told.physical(side), _wall_at(told, shift(side))
        if told.is_outer(side) and here is not wall:
            continue  # a gap that nobody drew may be anywhere in the outer wall
        lead += (here is wall) - (there is wall)
        if there not in (wall, Wall.UNKNOWN) or lead >= SURE_LEAD:
            return False
    return True


def relocated(maze_map: Map, pose: Pose) -> tuple[Pose, Map] | None:
    """Return the one other pose that explains a contradiction, and the map from before it."""
    for earlier, seen, fits in _explanations(maze_map, pose):
        (_, agreeing, (_, true)), *rivals = fits
        # At the believed pose, all may fit but one wall that was moved or misread.
        staying = sum(earlier.wall(side) is wall for side, wall in seen.items())
        staying -= DIFFERENCE_COST * max(0, len(differences(seen, earlier.known)) - 1)
        needed = max(LEAST_AGREEMENT, staying + 1, *(fit.agreeing + LEAST_LEAD for fit in rivals))
        # Outer walls alone could fit a robot that was never at the stated start.
        joined = earlier.history and shortest_route(
            earlier.known, true, {earlier.history[0].side[0]}
        )
        # Every corner of a room fits a robot that is turned, and none turns without a jolt.
        if agreeing >= needed and joined and (true.heading == pose.heading or maze_map.is_shaken):
            return true, earlier
    return None


def telling_wall(maze_map: Map, pose: Pose) -> Side | None:
    """Return the nearest wall that may tell whether a wall changed or the robot was moved."""
    for earlier, seen, fits in _explanations(maze_map, pose) if maze_map.corrections else ():
        if not any(maze_map.wall(side) is seen[side] for side in differences(seen, earlier.known)):
            continue
        for side in product(optimistic_distances(maze_map.known, {pose.cell}), HEADINGS):
            there = {_wall_at(earlier.known, fit.shift(side)) for fit in fits}
            if maze_map.shared(side) not in seen and there - {Wall.UNKNOWN, maze_map.wall(side)}:
                return side
    return None


def push_explains_changes(maze_map: Map, pose: Pose) -> bool:
    """Whether one push would explain several changes of the map, such as a new gap and a wall."""
    return bool(maze_map.corrections) and any(
        sum(maze_map.wall(side) is seen[side] for side in differences(seen, earlier.known)) > 1
        for earlier, seen, _ in _explanations(maze_map, pose)
    )


def _explanations(maze_map: Map, pose: Pose) -> Iterator[tuple[Map, Sightings, list[_Fit]]]:
    """The map before a contradiction, the readings since, and where they fit it, best first."""
    for at in maze_map.contradictions[-TRIED_CONTRADICTIONS:]:
        earlier = maze_map.replayed(maze_map.history[: max(0, at - UNNOTICED_READINGS)])
        seen = sightings(maze_map.history[at:])
        if fits := list(_fits(seen, earlier.known, pose, _near(pose.cell), 0)):
            yield earlier, seen, sorted(fits, key=lambda fit: -fit.agreeing)


def may_be_elsewhere(maze_map: Map, pose: Pose, since: int) -> bool:
    """Whether a push would explain a reading that was dismissed as noise, and every later one."""
    for at in maze_map.contradictions:
        seen = sightings(maze_map.history[at:]) if at >= since else {}
        if differences(seen, maze_map.known) and any(
            2 * fit.agreeing > len(seen)
            for fit in _fits(seen, maze_map.known, pose, _near(pose.cell), 0)
        ):
            return True
    return False


def _near(cell: Cell) -> list[Cell]:
    steps = range(-FURTHEST_PUSH, FURTHEST_PUSH + 1)
    return [Cell(cell.x + dx, cell.y + dy) for dx, dy in product(steps, steps)]


def _fits(
    seen: Sightings, walls: Walls, believed: Pose, cells: Iterable[Cell], most_differing: int
) -> Iterator[_Fit]:
    for cell, heading in product(filter(walls.size.holds, cells), HEADINGS):
        shift, differing, agreeing = Shift(believed, Pose(cell, heading)), 0, 0
        for side, wall in seen.items():
            there = _wall_at(walls, shift(side))
            agreeing += there is wall
            differing += there not in (wall, Wall.UNKNOWN)
            if differing > most_differing:
                break
        else:
            yield _Fit(differing, agreeing, shift)


def _wall_at(walls: Walls, side: Side) -> Wall | None:
    """None for a wall that is outside the maze altogether."""
    cell, heading = side
    if walls.size.holds(cell):
        return walls.physical(side)
    inside = cell.step(heading), heading.turned(Turn.ABOUT)
    return walls.physical(inside) if walls.size.holds(inside[0]) else None
