"""The offline solver: it solves a maze with no robot, and shows a planner one cell at a time."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from xagu.maze.geometry import HEADINGS, Cell, Pose
from xagu.maze.model import EIGHT_STEPS, Maze
from xagu.maze.routes import optimistic_distances, reachable, route_to, without_loops
from xagu.maze.scene import Drawable, Scene
from xagu.maze.walls import Wall, Walls
from xagu.planning.backtrack import Backtrack, Backtracker, nearest_first
from xagu.planning.flood import Flood
from xagu.planning.planner import GaveUp, Outcome, Planner


@dataclass(frozen=True, repr=False)
class Solution(Drawable):
    """What `solve` found.

    Attributes:
        maze: The maze that was solved.
        outcome: "arrived", "no_path" or "looped".
        trail: Every cell entered, in order.
        route: The trail without its loops, or None if the goal was not reached.
    """

    maze: Maze
    outcome: Outcome
    trail: list[Cell]
    route: list[Cell] | None
    reason: str | None = None  # for giving up, where the outcome does not say it all

    def scene(self) -> Scene:
        caption = f"{summary(self.outcome, self.trail, self.route)}\n{self.reason or ''}"
        return self.maze.scene()._replace(trail=self.trail, route=self.route or (), caption=caption)


def summary(outcome: Outcome, trail: list[Cell], route: list[Cell] | None) -> str:
    """Return the line under the drawing of a solution or a result, which names its attributes."""
    paths = {"route": route, "trail": trail}
    lengths = (f"{name}: {len(p) - 1} move{'s' * (len(p) != 2)}" for name, p in paths.items() if p)
    return ", ".join([f"outcome: {outcome}", *lengths])


class StackChange(NamedTuple):
    """One push or pop of a backtracker's stack."""

    pushed: bool
    cell: Cell
    direction: int  # 1 to 8, clockwise from north-west


class Try(NamedTuple):
    """One direction that a backtracker looked in, and what it found there."""

    cell: Cell
    direction: int  # as in a StackChange, or 0 when none is left and it pops
    finds: str  # "free", "marked", "obstacle" or "outside"; nothing when it pops


def solve(maze: Maze, planner: type[Planner]) -> Solution:
    """Solve a maze with no robot, and return the trail and the route."""
    if planner is Flood:
        return _flood(maze)
    return _walk(maze, _backtrack(maze) if planner is Backtrack else _explore(maze, planner))


def stack_changes(trail: list[Cell]) -> Iterator[StackChange]:
    """Yield a backtracker's pushes and pops. It re-enters a cell only by retreating to it."""
    stack: list[StackChange] = []
    for cell, following in pairwise(trail):
        if stack and stack[-1].cell == following:
            yield stack.pop()._replace(pushed=False)
        else:
            direction = EIGHT_STEPS.index((following.x - cell.x, following.y - cell.y)) + 1
            stack.append(StackChange(True, cell, direction))
            yield stack[-1]


def tries(maze: Maze, trail: list[Cell]) -> Iterator[Try]:
    """Yield each direction that a backtracker looked in, on its trail through a matrix."""
    tried = {maze.start.cell: 0}  # for each marked cell, the last direction

    def look(cell: Cell, up_to: int) -> Iterator[Try]:
        for direction in range(tried[cell] + 1, up_to + 1):
            dx, dy = EIGHT_STEPS[direction - 1]
            near = Cell(cell.x + dx, cell.y + dy)
            if near in maze.eight_exits(cell):
                yield Try(cell, direction, "marked" if near in tried else "free")
            else:
                yield Try(cell, direction, "obstacle" if maze.size.holds(near) else "outside")
        tried[cell] = up_to

    for (cell, following), change in zip(pairwise(trail), stack_changes(trail), strict=True):
        yield from look(cell, change.direction if change.pushed else len(EIGHT_STEPS))
        if change.pushed:
            tried[following] = 0
        else:
            yield Try(cell, 0, "")
    if trail[-1] not in maze.goal:
        yield from look(trail[-1], len(EIGHT_STEPS))


def _walk(maze: Maze, next_cells: Callable[[Pose], list[Cell]]) -> Solution:
    trail, goal, heading = [maze.start.cell], maze.goal, maze.start.heading
    try:
        while trail[-1] not in goal:
            trail += next_cells(Pose(trail[-1], heading))
            with suppress(ValueError):  # a diagonal step has no heading
                heading = trail[-2].heading_to(trail[-1])
    except GaveUp as end:
        return Solution(maze, end.outcome, trail, None, end.reason)
    return Solution(maze, Outcome.ARRIVED, trail, without_loops(trail))


def _backtrack(maze: Maze) -> Callable[[Pose], list[Cell]]:
    """Backtrack one cell at a time, so that the trail shows every pop."""
    backtracker = Backtracker(maze.start.cell)
    if maze.obstacles is not None:
        return lambda pose: [backtracker.step(maze.eight_exits(pose.cell))]
    moves = optimistic_distances(Walls(maze.size), maze.goal)
    return lambda pose: [backtracker.step(nearest_first(maze.walls.exits(pose.cell), moves, pose))]


def _explore(maze: Maze, planner_type: type[Planner]) -> Callable[[Pose], list[Cell]]:
    """Run a planner that sees only the walls of the cells that it has entered."""
    known = Walls(maze.size)
    planner = cache(lambda: planner_type(maze.course, known))  # a constructor may give up too

    def next_cells(pose: Pose) -> list[Cell]:
        for side in ((pose.cell, way) for way in HEADINGS):
            if known[side] is Wall.UNKNOWN:
                known[side] = Wall.OPEN if maze.walls[side] is Wall.OPEN else Wall.CLOSED
        return planner().toward_goal(pose)

    return next_cells


def _flood(maze: Maze) -> Solution:
    """Search breadth first, as no robot has to travel between the cells."""
    came_from, goal = reachable(maze.start.cell, maze.walls.exits), maze.goal
    for cell in came_from:
        if cell in goal:
            route = route_to(cell, came_from)
            return Solution(maze, Outcome.ARRIVED, route, route)
    return Solution(maze, Outcome.NO_PATH, [maze.start.cell], None)
