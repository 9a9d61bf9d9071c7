"""Finds what is wrong with a maze that was read without error, such as an unreachable goal."""

from itertools import pairwise

from xagu.maze.geometry import Cell
from xagu.maze.model import Maze
from xagu.maze.routes import reachable, route_to
from xagu.maze.walls import Wall, describe

_MAX_LISTED = 6


def problems(maze: Maze) -> list[str]:
    """Return a message for each problem with a maze's goal."""
    goal = maze.goal
    found = [
        f"{describe((cell, heading))} stands inside the goal; are its marks in the right cells?"
        for cell, heading in maze.walls.inner_sides()
        if cell in goal and cell.step(heading) in goal and maze.walls[cell, heading] is Wall.CLOSED
    ]
    cut_off = goal - reachable(maze.start.cell, maze.walls.exits).keys()
    if cut_off == goal:
        found.append(why_no_path(maze))
    elif cut_off:
        found.append(f"part of the goal is unreachable: {list_cells(cut_off)}")
    return found


def describe_gaps(maze: Maze) -> list[str]:
    """Return a sentence for the entrance and for each exit."""
    facing = f", so the robot starts facing {maze.start.heading.name.lower()}"
    unseen = (
        f"The map does not show whether {describe(maze.behind_start)} is there, so a simulator "
        "and the sheet build it. If it is the entrance, make it a gap."
    )
    return [unseen] * maze.may_have_entrance + [
        f"The {name} is in {describe(side)}{facing * (name == 'entrance')}."
        for side, name in sorted(maze.named_gaps.items(), key=lambda gap: gap[1])
        if name != "gap"
    ]


def why_no_path(maze: Maze) -> str:
    """Explain why a robot, which cannot move diagonally, cannot reach the goal."""
    if not maze.marked_goal:
        return (
            f"no goal is marked, and the default goal at the centre, {list_cells(maze.goal)}, "
            "is walled off and unreachable; choose another with --goal X,Y"
        )
    if maze.obstacles is not None:
        if maze.goal <= maze.obstacles:
            return f"the goal {list_cells(maze.goal)} is an obstacle, so it is unreachable"
        if squeeze := _squeeze(maze):
            return (
                f"the goal is unreachable except by a diagonal squeeze between two obstacles, from "
                f"{squeeze[0]} to {squeeze[1]}, where a robot does not fit"
            )
    return f"the goal {list_cells(maze.goal)} is unreachable from the start {maze.start.cell}"


def list_cells(cells: frozenset[Cell]) -> str:
    """Return cells as text for a message, shortened if there are many."""
    shown = " ".join(map(str, sorted(cells)[:_MAX_LISTED]))
    return shown if len(cells) <= _MAX_LISTED else f"{shown} and {len(cells) - _MAX_LISTED} more"


def _squeeze(maze: Maze) -> tuple[Cell, Cell] | None:
    """Return the last step by which a route with diagonals leaves the cells a robot can reach."""
    came_from = reachable(maze.start.cell, maze.eight_exits)
    end = next((cell for cell in came_from if cell in maze.goal), None)
    if end is None:
        return None
    drivable = reachable(maze.start.cell, maze.walls.exits)
    return [step for step in pairwise(route_to(end, came_from)) if step[0] in drivable][-1]
