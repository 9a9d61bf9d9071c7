"""Go-to moves that need no planner: to a known cell, or to a wall that must be read again."""

from collections.abc import Collection, Iterator
from itertools import product

from xagu.errors import Misplaced
from xagu.maze.geometry import HEADINGS, Cell
from xagu.maze.routes import next_stretch, optimistic_distances, shortest_route
from xagu.maze.walls import Side, Wall
from xagu.mission.events import Decided
from xagu.mission.map import MOST_SUPPORT
from xagu.mission.mouse import Mouse


def travel(mouse: Mouse, target: Cell) -> None:
    """Drive to a cell by the best known route, and come to rest there."""
    while mouse.pose.cell != target:
        mouse.look_around()
        if (cells := next_stretch(mouse.map.known, mouse.pose, {target})) is not None:
            mouse.tell(Decided(cells, ()))
            mouse.follow(cells)
        elif not find_opening(mouse, {target}):
            raise Misplaced(f"the robot is lost: it finds no way back to {target}")
    mouse.look_around()
    mouse.rest()


def find_opening(mouse: Mouse, target: Collection[Cell]) -> bool:
    """Read again the walls that close off the target, nearest first. True if one is not there.

    A sensor can take a post or a corner for a wall, and does so every time from the same spot. So
    each wall is faced squarely, on another visit to its cell than the first.
    """
    known = mouse.map.known
    faced: set[Side] = set()
    while not shortest_route(known, mouse.pose, target, through_unknown=True):
        if not (side := next(_doubtful_walls(mouse, target, faced), None)):
            return False
        if known.is_outer(side):
            approach(mouse, side)
            if mouse.pose == side:
                faced.add(side)
        elif read_on_later_visit(mouse, side):
            faced.add(side)
    return True


def read_on_later_visit(mouse: Mouse, side: Side) -> bool:
    """Go toward a wall. Return True if it was faced, and not on the first visit to its cell."""
    approach(mouse, side)
    if mouse.pose != side:
        return False
    if side[0] in mouse.trail[:-1] or not (exits := mouse.map.known.exits(side[0])):
        return True
    mouse.follow(exits[:1])
    mouse.look_around()
    return False


def approach(mouse: Mouse, side: Side) -> None:
    """Drive toward a wall as far as the way is known, and on arrival read the wall afresh."""
    cells = next_stretch(mouse.map.known, mouse.pose, {side[0]}) or []
    mouse.tell(Decided(cells, ()))
    if mouse.follow(cells) and mouse.pose.cell == side[0]:
        mouse.face(side[1])
    mouse.look_around()


def _doubtful_walls(mouse: Mouse, target: Collection[Cell], faced: set[Side]) -> Iterator[Side]:
    known, sure = mouse.map.known, mouse.map.sure_of(faced, MOST_SUPPORT)
    near, far = optimistic_distances(known, {mouse.pose.cell}), optimistic_distances(sure, target)
    for cell, way in product(near, HEADINGS):
        if cell.step(way) in far and cell.step(way) not in near and sure[cell, way] is Wall.UNKNOWN:
            yield cell, way
    # Where the outer wall helps to close off the target, the size or the start may be wrong.
    if any(map(known.is_outer, product(far, HEADINGS))):
        for side in product(near, HEADINGS):
            # A robot that doubts its place will not say "no path" anyway.
            is_checked = mouse.map.has_read(side) if mouse.doubts_its_place else side in faced
            if known.is_outer(side) and not is_checked:
                yield side
