"""Xagu from Python: move a robot, solve mazes, and run whole missions."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from xagu.device.device import Device
from xagu.device.raw_moves import SETTLE_S
from xagu.errors import BadInput, Interrupted, RobotFault
from xagu.maze.formats import load as load_maze
from xagu.maze.geometry import Cell, Heading, Pose, Turn
from xagu.maze.model import Course, Maze
from xagu.maze.walls import Wall, Walls
from xagu.mission.map import possible_gaps
from xagu.mission.mouse import Mouse
from xagu.mission.result import Result
from xagu.planning.offline import Solution
from xagu.planning.planner import GaveUp, Outcome, Planner
from xagu.session import planners
from xagu.session.request import RunRequest
from xagu.session.target import Target

__all__ = [
    "BadInput",
    "Cell",
    "Course",
    "GaveUp",
    "Heading",
    "Maze",
    "Outcome",
    "Planner",
    "Pose",
    "Result",
    "Robot",
    "RobotFault",
    "Solution",
    "Wall",
    "Walls",
    "connect",
    "load_maze",
    "run",
    "solve",
]

_SIDES = {"front": Turn.NONE, "right": Turn.RIGHT, "back": Turn.ABOUT, "left": Turn.LEFT}
_TURNS = {"right": Turn.RIGHT, "about": Turn.ABOUT, "left": Turn.LEFT}


class Robot:
    """A connected robot that a program drives one step at a time. `connect` makes it.

    Each call returns with the robot at rest in the centre of a cell, or raises `RobotFault`. The
    attribute `course` holds the maze's size, start and goal.
    """

    def __init__(self, device: Device, mouse: Mouse, course: Course) -> None:
        self.course = course
        self._device, self._mouse = device, mouse

    @property
    def cell(self) -> Cell:
        """The cell in which the robot stands."""
        return self._mouse.pose.cell

    @property
    def heading(self) -> Heading:
        """The way that the robot faces."""
        return self._mouse.pose.heading

    @property
    def at_goal(self) -> bool:
        """True if the robot stands in a goal cell."""
        return self.cell in self.course.goal

    @property
    def trail(self) -> list[Cell]:
        """Every cell that the robot has entered, in order, from the start."""
        return list(self._mouse.trail)

    @property
    def known(self) -> Walls:
        """A copy of the robot's map, in which each wall is open, closed or unknown."""
        return self._mouse.map.known.copy()

    def wall(self, side: Literal["front", "left", "right", "back"] = "front") -> bool:
        """Return True if there is a wall on that `side` of the robot.

        If the robot has not seen that side yet, it turns to look, and turns back.
        """
        mouse, heading = self._woken(), self.heading
        wall = self.cell, heading.turned(_choice(_SIDES, side))
        if mouse.map.needs_a_look(wall):
            mouse.look_around()
            mouse.face(heading)
            mouse.rest()
        return mouse.map.known[wall] is not Wall.OPEN

    def turn(self, way: Literal["left", "right", "about"]) -> None:
        """Turn on the spot: a quarter turn "left" or "right", or a half turn "about"."""
        self._woken().face(self.heading.turned(_choice(_TURNS, way)))
        self._mouse.rest()

    def move(self, cells: int = 1) -> int:
        """Drive up to `cells` straight ahead, stopping at a wall. Return how many were driven."""
        mouse, before = self._woken(), len(self._mouse.trail)
        for _ in range(cells):
            if self.wall() or not mouse.follow([self.cell.step(self.heading)]):
                break
        mouse.rest()
        return len(mouse.trail) - before

    def ranges_mm(self) -> dict[str, float | None]:
        """Measure each sensor's range along its beam, by name. None means that it sees nothing."""
        self._settle()
        ranges = self._mouse.ranges_mm()
        return {name: None if math.isnan(mm) else round(mm, 1) for name, mm in ranges.items()}

    def battery_volts(self) -> float | None:
        """Measure the battery's voltage. Return None if the robot cannot measure it."""
        self._settle()
        stale = len(self._device.readings)
        while len(self._device.readings) == stale:
            self._mouse.idle()
        return self._device.state.battery_mv / 1000 or None

    def _settle(self) -> None:
        """Wait until reports from before a pause have arrived, and each sensor has had a turn."""
        mouse, device = self._woken(), self._device
        until_s = device.now_s + device.link.round_trip_s + SETTLE_S
        while device.now_s < until_s:
            mouse.idle()

    def _woken(self) -> Mouse:
        """Return the mouse with its link awake, as a program may pause for long between calls."""
        self._device.link.wake()
        return self._mouse


@contextmanager
def connect(
    where: str,
    maze: Maze | str | Path | None = None,
    *,
    robot: str | Path | None = None,
    world: Literal["nominal", "cardboard", "handmade"] = "nominal",
    seed: int = 0,
) -> Iterator[Robot]:
    """Connect to a robot, to drive it step by step. Leaving the `with` block stops the motors.

    Args:
        where: A simulator ("ideal", "physics" or "avr"), or a port.
        maze: A `Maze`, a maze file or a bundled maze's name. A real port needs it, for the size,
            start and goal. A simulator's default is "classroom".
        robot: A profile's file or a bundled robot's name. A real port needs it. A simulator's
            default is "kit".
        world: How closely a simulated robot and maze match their plans.
        seed: Seeds the simulator. The same seed gives the same result.

    Raises:
        BadInput: A file or an argument is wrong.
        RobotFault: The robot or its link failed.
    """
    request = RunRequest(Target.named(where, world, seed), maze, robot=robot)
    profile, maze = request.profile, request.chosen_maze
    with request.target.connect(profile, maze) as device:
        gaps = possible_gaps(maze.course, maze.walls)
        mouse = Mouse(device, maze.start, Walls(maze.size), lambda seconds, event: None, gaps)
        mouse.arm()
        mouse.face(maze.start.heading)
        mouse.rest()
        yield Robot(device, mouse, maze.course)


def run(
    where: str,
    maze: Maze | str | Path | None = None,
    *,
    planner: str | type[Planner] = "backtrack",
    robot: str | Path | None = None,
    world: Literal["nominal", "cardboard", "handmade"] = "nominal",
    seed: int = 0,
    races: int = 1,
    find_exit: bool = False,
) -> Result:
    """Explore a maze, come home and race, and return the `Result`.

    A fault during the run is not raised: it is in the result, with the map so far. A run on a real
    port also writes a journal in Xagu's data folder.

    Args:
        where, maze, robot, world: As for `connect`.
        planner: A subclass of `Planner`, a bundled planner's name, or "FILE.py".
        seed: Seeds the simulator, and `random` and NumPy for the planner.
        races: How many times to race. Each race is as much faster as is safe.
        find_exit: Tell the robot nothing of the maze, and take its exit for the goal. A real port
            then takes no `maze`, and a simulator's default is a generated maze with an exit.

    Raises:
        BadInput: A file, an argument or the planner's code is wrong.
    """
    target = Target.named(where, world, seed)
    request = RunRequest(
        target, maze, robot=robot, planner=planner, races=races, find_exit=find_exit
    )
    (result, _), _ = request.execute()
    if isinstance(result.failure, Interrupted):
        raise KeyboardInterrupt
    return result


def solve(
    maze: Maze | str | Path, planner: str | type[Planner] = "backtrack", *, seed: int = 0
) -> Solution:
    """Solve a maze with no robot, and return the outcome, the trail and the route.

    Args:
        maze: A `Maze`, a maze file or a bundled maze's name.
        planner: A subclass of `Planner`, a bundled planner's name, or "FILE.py".
        seed: Seeds `random` and NumPy for the planner.

    Raises:
        BadInput: The maze or the planner's code is wrong.
    """
    return planners.solve(maze if isinstance(maze, Maze) else load_maze(maze), planner, seed)


def _choice(options: dict[str, Turn], word: str) -> Turn:
    if word not in options:
        raise ValueError(f"expected one of {', '.join(options)}, not {word!r}")
    return options[word]
