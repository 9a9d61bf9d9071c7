"""A mission's configuration: what the run is asked to do."""

from dataclasses import dataclass

from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.model import Course, Maze
from xagu.maze.walls import Wall, Walls
from xagu.planning.planner import Planner

MOST_RACES = 50


@dataclass(frozen=True)
class MissionConfig:
    """The course, the planner and the races of one run."""

    course: Course
    planner: type[Planner]
    known: Walls  # what is mapped beforehand; the run adds to it
    explore: bool = True
    drawn: Walls | None = None  # the walls in the user's maze file; no planner sees them
    speed: float = 1  # of the first race, as a multiple of the profile's
    races: int = 1
    find_exit: bool = False  # then `course` and `known` are those of `start_cell_alone`
    saved_cell: tuple[float, float] | None = None  # the size and sigma in mm, as `known` was mapped


def start_cell_alone(heading: Heading) -> Maze:
    """Return the map that a search for the exit begins with. `heading` names the way ahead."""
    walls = Walls(Size(1, 1))
    for side in walls.outer_sides():
        walls.set_physical(side, Wall.UNKNOWN)
    return Maze(walls, Pose(Cell(0, 0), heading))
