"""Xagu from Python: move a robot, solve mazes, and run whole missions."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from xagu.cli import driving
from xagu.cli.options import load_robot
from xagu.cli.planners import planner_named
from xagu.cli.simulators import Sim, Simulation, WorldName
from xagu.link.discovery import open_port
from xagu.link.port import Port
from xagu.maze.formats import load as load_maze
from xagu.maze.geometry import Cell, Heading, Turn
from xagu.maze.model import Course, Maze
from xagu.maze.walls import Wall, Walls
from xagu.mission.mouse import Mouse
from xagu.mission.run import Orders, Result
from xagu.planning import paper
from xagu.planning.paper import Solution
from xagu.planning.planner import Planner
from xagu.robot.profile import Profile

__all__ = [
    *("connect", "load_maze", "run", "solve"),
    *("Cell", "Course", "Heading", "Maze", "Outcome", "Planner", "Pose", "Result", "Robot"),
    *("Solution", "Wall", "Walls", "BadInput", "GaveUp", "RobotFault"),
]

_SIDES = {"front": Turn.NONE, "right": Turn.RIGHT, "back": Turn.ABOUT, "left": Turn.LEFT}
_TURNS = {"right": Turn.RIGHT, "about": Turn.ABOUT, "left": Turn.LEFT}


class Robot:
    """Each call returns with the robot at rest in the centre of a cell."""

    def __init__(self, mouse: Mouse, course: Course) -> None:
        self.course = course
        self._mouse = mouse

    @property
    def cell(self) -> Cell:
        return self._mouse.pose.cell

    @property
    def heading(self) -> Heading:
        return self._mouse.pose.heading

    @property
    def at_goal(self) -> bool:
        return self.cell in self.course.goal

    @property
    def trail(self) -> list[Cell]:
        return list(self._mouse.trail)

    @property
    def known(self) -> Walls:
        return self._mouse.chart.known.copy()

    def wall(self, side: Literal["front", "left", "right", "back"] = "front") -> bool:
        """If it has not seen that wall yet, it turns to look, and turns back."""
        mouse, heading = self._mouse, self.heading
        wall = self.cell, heading.turned(_choice(_SIDES, side))
        if mouse.chart.needs_a_look(wall):
            mouse.look_around()
            mouse.face(heading)
            mouse.rest()
        return mouse.chart.known[wall] is not Wall.OPEN

    def turn(self, way: Literal["left", "right", "about"]) -> None:
        self._mouse.face(self.heading.turned(_choice(_TURNS, way)))
        self._mouse.rest()

    def move(self, cells: int = 1) -> int:
        """Straight ahead. It stops short of a wall, and returns how many cells it went."""
        mouse, before = self._mouse, len(self._mouse.trail)
        for _ in range(cells):
            if self.wall() or not mouse.follow([self.cell.step(self.heading)]):
                break
        mouse.rest()
        return len(mouse.trail) - before


@contextmanager
def connect(
    where: str,
    maze: Maze | str | Path = "classroom",
    *,
    robot: str | Path = "kit",
    world: Literal["nominal", "cardboard"] = "nominal",
    seed: int = 0,
) -> Iterator[Robot]:
    """`where` is "ideal", "physics", "avr" or a port. Leaving the block stops the motors."""
    maze, profile = _maze(maze), load_robot(str(robot))
    port = _open(where, maze, profile, world, seed)
    with closing(port), closing(driving.connect(port, profile.baud, secrets.randbits(16))) as link:
        mouse = Mouse(link, profile, maze.start, Walls(maze.size), lambda seconds, event: None)
        mouse.arm()
        mouse.face(maze.start.heading)
        mouse.rest()
        yield Robot(mouse, maze.course)


def run(
    where: str,
    maze: Maze | str | Path = "classroom",
    *,
    planner: str | type[Planner] = "backtrack",
    robot: str | Path = "kit",
    world: Literal["nominal", "cardboard"] = "nominal",
    seed: int = 0,
) -> Result:
    """Explore, come home and race. A fault during the run is in the result, with the map."""
    maze, profile = _maze(maze), load_robot(str(robot))
    orders = Orders(profile, maze.course, _planner(planner), Walls(maze.size))
    result = driving.drive(
        _open(where, maze, profile, world, seed), profile.baud, secrets.randbits(16), orders
    )
    if result.fault == driving.INTERRUPTED:
        raise KeyboardInterrupt
    return result


def solve(maze: Maze | str | Path, planner: str | type[Planner] = "backtrack") -> Solution:
    """On paper."""
    return paper.solve(_maze(maze), _planner(planner))


def _maze(maze: Maze | str | Path) -> Maze:
    return maze if isinstance(maze, Maze) else load_maze(maze)


def _planner(planner: str | type[Planner]) -> type[Planner]:
    return planner_named(planner) if isinstance(planner, str) else planner


def _open(where: str, maze: Maze, profile: Profile, world: str, seed: int) -> Port:
    if where in list(Sim):
        return Simulation(
            profile, Sim(where), profile.baud, seed=seed, world=WorldName(world)
        ).open(maze)
    return open_port(where, profile.baud)


def _choice(options: dict[str, Turn], word: str) -> Turn:
    if word not in options:
        raise ValueError(f"expected one of {', '.join(options)}, not {word!r}")
    return options[word]
