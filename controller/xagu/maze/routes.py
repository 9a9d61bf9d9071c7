"""Finds routes from cell to cell, and stretches with no side wall."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from xagu.maze.geometry import HEADINGS, Cell, Heading, Pose, Turn
from xagu.maze.walls import Wall, Walls

_STRAIGHT_FIRST = (Turn.NONE, Turn.RIGHT, Turn.LEFT, Turn.ABOUT)


def shortest_route(
    walls: Walls, start: Pose, goal: Collection[Cell], *, through_unknown: bool = False
) -> list[Cell] | None:
    """Return a route with the fewest moves, or None. Where routes tie, it goes straight on."""
    width = walls.size.width
    north, east = walls.passages(through_unknown=through_unknown)
    leaves_by = (north, east, north << width, east << 1)

    def bit(cell: Cell) -> int:
        return 1 << cell.y * width + cell.x

    # Flood fill from the goal. A wavefront is a bit set in one int, so a few shifts advance it.
    wave = reached = sum(map(bit, goal))
    waves = []
    start_bit = bit(start.cell)
    while not wave & start_bit:
        waves.append(wave)
        wave = (
            (wave & north) << width | wave >> width & north | (wave & east) << 1 | wave >> 1 & east
        )
        wave &= ~reached
        reached |= wave
        if not wave:
            return None

    cell, heading = start
    route = [cell]
    for wave in reversed(waves):
        heading = next(
            way
            for way in map(heading.turned, _STRAIGHT_FIRST)
            if leaves_by[way] & bit(cell) and wave & bit(cell.step(way))
        )
        cell = cell.step(heading)
        route.append(cell)
    return route


def next_stretch(walls: Walls, start: Pose, goal: Collection[Cell]) -> list[Cell] | None:
    """Return the cells to enter next: a known route, or the known start of a possible one."""
    route = shortest_route(walls, start, goal) or shortest_route(
        walls, start, goal, through_unknown=True
    )
    if route is None:
        return None
    steps = takewhile(lambda step: step[1] in walls.exits(step[0]), pairwise(route))
    return [cell for _, cell in steps]


def reachable(start: Cell, exits: Callable[[Cell], Iterable[Cell]]) -> dict[Cell, Cell]:
    """Map each reachable cell, nearest first, to the cell before it (breadth-first search)."""
    came_from = {start: start}
    queue = deque([start])
    while queue:
        cell = queue.popleft()
        for near in exits(cell):
            if near not in came_from:
                came_from[near] = cell
                queue.append(near)
    return came_from


def optimistic_distances(walls: Walls, goal: Collection[Cell]) -> dict[Cell, int]:
    """Return each cell's distance in moves from the goal, taking unknown walls as open."""
    moves = dict.fromkeys(goal, 0)
    queue = deque(goal)
    while queue:
        cell = queue.popleft()
        for heading in HEADINGS:
            near = cell.step(heading)
            if near not in moves and walls[cell, heading] is not Wall.CLOSED:
                moves[near] = moves[cell] + 1
                queue.append(near)
    return moves


def route_to(cell: Cell, came_from: dict[Cell, Cell]) -> list[Cell]:
    """Return the route to a cell, from the result of `reachable`."""
    route = [cell]
    while came_from[route[-1]] != route[-1]:
        route.append(came_from[route[-1]])
    return route[::-1]


def straights_of(route: Sequence[Cell]) -> list[tuple[Pose, int]]:
    """Split a route into straights: the pose at the start of each, and its length in cells."""
    steps = [Pose(a, a.heading_to(b)) for a, b in pairwise(route)]
    runs = (list(run) for _, run in groupby(steps, lambda step: step.heading))
    return [(run[0], len(run)) for run in runs]


def without_loops(trail: Iterable[Cell]) -> list[Cell]:
    """Return the route that is left when a trail's loops and dead ends are cut out."""
    route: dict[Cell, None] = {}
    for cell in trail:
        while cell in route:
            route.popitem()
        route[cell] = None
    return list(route)


def is_bare(walls: Walls, cell: Cell, heading: Heading) -> bool:
    """Return whether a robot with this heading has no known wall on either side of it."""
    return all(
        walls.physical((cell, heading.turned(side))) is not Wall.CLOSED
        for side in (Turn.LEFT, Turn.RIGHT)
    )


def open_stretches(walls: Walls, *, longer_than: int) -> Iterator[tuple[Cell, Cell]]:
    """Yield the first and last cell of each long straight that has no side wall."""
    for heading in (Heading.NORTH, Heading.EAST):
        run: list[Cell] = []
        for cell in sorted(walls.size.cells(), key=lambda c: (c[heading], c[1 - heading])):
            bare = is_bare(walls, cell, heading)
            run += [cell] * bare
            if not bare or walls[cell, heading] is not Wall.OPEN:
                if len(run) > longer_than:
                    yield run[0], run[-1]
                run = []
