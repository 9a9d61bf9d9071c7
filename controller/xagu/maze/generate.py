"""Generates random mazes. The same seed always gives the same maze."""

from enum import StrEnum
from random import Random

from xagu.errors import BadInput
from xagu.maze.geometry import HEADINGS, Cell, Heading, Pose, Size, Turn
from xagu.maze.model import Maze
from xagu.maze.routes import open_stretches, reachable
from xagu.maze.walls import Side, Wall, Walls

_LOOPS_PER_CELL = 0.1
_ORIGIN = Cell(0, 0)


class Kind(StrEnum):
    """The kinds of maze that can be generated. A perfect maze has no loops."""

    PERFECT = "perfect"
    LOOPS = "loops"
    CONTEST = "contest"
    MATRIX = "matrix"


def generate(
    kind: Kind, size: Size, seed: int, *, drivable: bool = True, most_bare_cells: int | None = None
) -> Maze:
    """Return a random maze, with at most `most_bare_cells` in a row that have no side wall."""
    random = Random(seed)
    size.checked()
    if most_bare_cells and kind in (Kind.MATRIX, Kind.CONTEST):
        raise BadInput(f"a {kind} maze has open ground, which this robot cannot track; use loops")
    if kind is Kind.MATRIX:
        return _matrix(size, random, drivable)
    if kind is Kind.CONTEST:
        return _contest(size, random)
    walls = Walls(size, Wall.CLOSED)
    _carve(walls, random, _ORIGIN, taken=set())
    if kind is Kind.LOOPS:
        _add_loops(walls, random, keep={_ORIGIN})
    if most_bare_cells:
        _close_open_stretches(walls, random, most_bare_cells)
    return Maze(walls, marked_goal=frozenset({Cell(size.width - 1, size.height - 1)}))


def with_gaps(maze: Maze, seed: int) -> Maze:
    """Return the maze with an entrance behind its start, and an exit from its goal.

    The start moves to the entrance, which is anywhere on the south side. The goal moves to the
    exit, which is on any side, in the half of the outer wall that is furthest by the maze's paths.
    """
    random, walls = Random(seed), maze.walls.copy()
    start = Cell(random.randrange(maze.size.width), 0)
    reached = reachable(start, walls.exits)
    order = {cell: rank for rank, cell in enumerate(reached)}
    sides = [side for side in walls.outer_sides() if side[0] in order]
    sides.remove(entrance := (start, Heading.SOUTH))
    sides.sort(key=lambda side: order[side[0]])
    way_out = random.choice(sides[len(sides) // 2 :])
    for side in (entrance, way_out):
        walls.set_physical(side, Wall.OPEN)
    return Maze(walls, Pose(start, Heading.NORTH), frozenset({way_out[0]}))


def _carve(walls: Walls, random: Random, first: Cell, taken: set[Cell]) -> None:
    """Join every cell not yet taken into one tree, by a random depth-first walk."""
    taken = taken | {first}
    stack = [first]
    while stack:
        cell = stack[-1]
        ways = [h for h in HEADINGS if not walls.is_outer((cell, h)) and cell.step(h) not in taken]
        if not ways:
            stack.pop()
            continue
        # The start cell opens to the north, where a mouse faces.
        way = ways[0] if cell == _ORIGIN else random.choice(ways)
        walls[cell, way] = Wall.OPEN
        taken.add(cell.step(way))
        stack.append(cell.step(way))


def _add_loops(walls: Walls, random: Random, keep: set[Cell]) -> None:
    sides = [
        (cell, heading)
        for cell, heading in walls.inner_sides()
        if walls[cell, heading] is Wall.CLOSED and not {cell, cell.step(heading)} & keep
    ]
    wanted = max(1, round(walls.size.width * walls.size.height * _LOOPS_PER_CELL))
    for side in random.sample(sides, min(wanted, len(sides))):
        walls[side] = Wall.OPEN


def _close_open_stretches(walls: Walls, random: Random, most_bare_cells: int) -> None:
    """Put a wall beside each open stretch, and where that cuts the maze in two, open another."""
    while stretches := list(open_stretches(walls, longer_than=most_bare_cells)):
        for first, last in stretches:
            side = Heading.EAST if first.x == last.x else Heading.NORTH
            across = side, side.turned(Turn.ABOUT)
            walls[random.choice([first, last]), random.choice(across)] = Wall.CLOSED
        while len(reached := reachable(_ORIGIN, walls.exits)) < len(walls.size.cells()):
            borders = [
                (cell, way)
                for cell, way in walls.inner_sides()
                if (cell in reached) != (cell.step(way) in reached)
            ]
            away_from_start = [side for side in borders if side[0] != _ORIGIN]
            walls[random.choice(away_from_start or borders)] = Wall.OPEN


def _contest(size: Size, random: Random) -> Maze:
    """Make a maze with a three-walled start, and a central goal that no wall follower finds."""
    if min(size) < 7:
        raise BadInput(f"a contest maze needs at least 7x7 cells, not {size}")
    goal = size.centre()
    walls = Walls(size, Wall.CLOSED)
    walls[_ORIGIN, Heading.NORTH] = Wall.OPEN
    _carve(walls, random, Cell(0, 1), taken={_ORIGIN, *goal})
    _add_loops(walls, random, keep={_ORIGIN, *goal})

    # An open ring separates the goal's walls from the outer wall, which makes them an island. It
    # runs a cell away from the goal, so that the walls which lead to the door are on the island.
    (west, south), (east, north) = min(goal), max(goal)
    corners = [(west - 2, south - 2), (west - 2, north + 2), (east + 2, north + 2)]
    cell = Cell(east + 2, south - 2)
    for corner, heading in zip([*corners, cell], map(Heading, (3, 0, 1, 2)), strict=True):
        while cell != corner:
            walls[cell, heading] = Wall.OPEN
            cell = cell.step(heading)

    doors: list[Side] = []
    for cell in sorted(goal):
        for heading in HEADINGS:
            if cell.step(heading) in goal:
                walls[cell, heading] = Wall.OPEN
            else:
                doors.append((cell, heading))
    walls[random.choice(doors)] = Wall.OPEN
    return Maze(walls, marked_goal=goal)


def _matrix(size: Size, random: Random, drivable: bool) -> Maze:
    """Make a matrix with a border of obstacles, and about half of its other cells blocked."""
    if min(size) < 3:
        raise BadInput(f"a bordered matrix needs at least 3x3 cells, not {size}")
    start, goal = Cell(1, size.height - 2), Cell(size.width - 2, 1)
    inside = (c for c in size.cells() if 0 < c.x < size.width - 1 and 0 < c.y < size.height - 1)
    free = {start, goal} | {cell for cell in inside if random.random() < 0.5}
    obstacles = set(size.cells()) - free

    maze = Maze.from_matrix(size, obstacles, start, {goal})
    if not drivable or goal in reachable(start, maze.walls.exits):
        return maze
    # A large random matrix almost never has a route, so clear one instead of trying again.
    steps = [Heading.EAST] * (size.width - 3) + [Heading.SOUTH] * (size.height - 3)
    random.shuffle(steps)
    cell = start
    for heading in steps:
        cell = cell.step(heading)
        obstacles.discard(cell)
    return Maze.from_matrix(size, obstacles, start, {goal})
