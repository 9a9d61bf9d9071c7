"""Solving on paper. This module holds the maze, and shows a planner one cell at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from xagu.maze.geometry import HEADINGS, Cell, Pose
from xagu.maze.model import EIGHT_STEPS, Maze
from xagu.maze.routes import route_to, spread, without_loops
from xagu.maze.walls import Wall, Walls
from xagu.planning.backtrack import Backtrack, Backtracker
from xagu.planning.flood import Flood
from xagu.planning.planner import GaveUp, Outcome, Planner


@dataclass(frozen=True)
class Solution:
    outcome: Outcome
    trail: list[Cell]
    route: list[Cell] | None


class StackChange(NamedTuple):
    pushed: bool
    cell: Cell
    direction: int  # 1 to 8, clockwise from north-west


def solve(maze: Maze, planner: type[Planner]) -> Solution:
    if planner is Flood:
        return _flood(maze)
    if planner is Backtrack and maze.obstacles is not None:
        backtracker = Backtracker(maze.start.cell)
        return _walk(maze, lambda cell: [backtracker.step(maze.eight_exits(cell))])
    return _walk(maze, _blindfold(maze, planner))


def stack_changes(trail: list[Cell]) -> Iterator[StackChange]:
    """A backtracker's pushes and pops. It re-enters a cell only by retreating to it."""
    stack: list[StackChange] = []
    for cell, following in pairwise(trail):
        if stack and stack[-1].cell == following:
            yield stack.pop()._replace(pushed=False)
        else:
            direction = EIGHT_STEPS.index((following.x - cell.x, following.y - cell.y)) + 1
            stack.append(StackChange(True, cell, direction))
            yield stack[-1]


def _walk(maze: Maze, next_cells: Callable[[Cell], list[Cell]]) -> Solution:
    trail, goal = [maze.start.cell], maze.goal
    try:
        while trail[-1] not in goal:
            trail += next_cells(trail[-1])
    except GaveUp as end:
        return Solution(end.outcome, trail, None)
    return Solution(Outcome.ARRIVED, trail, without_loops(trail))


def _blindfold(maze: Maze, planner_type: type[Planner]) -> Callable[[Cell], list[Cell]]:
    known = Walls(maze.size)
    planner = planner_type(maze.course, known)
    heading = maze.start.heading

    def next_cells(cell: Cell) -> list[Cell]:
        nonlocal heading
        for way in HEADINGS:
            if known[cell, way] is Wall.UNKNOWN:
                known[cell, way] = Wall.OPEN if maze.walls[cell, way] is Wall.OPEN else Wall.CLOSED
        cells = planner.toward_goal(Pose(cell, heading))
        heading = [cell, *cells][-2].heading_to(cells[-1])
        return cells

    return next_cells


def _flood(maze: Maze) -> Solution:
    """A pencil need not travel between cells, so the water itself explores."""
    came_from, goal = spread(maze.start.cell, maze.walls.exits), maze.goal
    for cell in came_from:
        if cell in goal:
            route = route_to(cell, came_from)
            return Solution(Outcome.ARRIVED, route, route)
    return Solution(Outcome.NO_PATH, [maze.start.cell], None)
