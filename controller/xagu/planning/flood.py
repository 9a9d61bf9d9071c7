"""Flood fill: follow a shortest route that takes unseen walls to be open."""

from collections import deque
from collections.abc import Collection

from xagu.maze.geometry import Cell, Pose
from xagu.maze.model import Course
from xagu.maze.routes import shortest_route
from xagu.maze.walls import Walls
from xagu.planning.planner import GaveUp, Outcome, Planner


class Flood(Planner):
    def __init__(self, course: Course, known: Walls) -> None:
        super().__init__(course, known)
        self._ahead: deque[Cell] = deque()

    def toward_goal(self, pose: Pose) -> list[Cell]:
        return self._toward(pose, self.course.goal)

    def toward_home(self, pose: Pose) -> list[Cell]:
        """Searching on the way back often finds a shorter route to race."""
        return self._toward(pose, {self.course.start.cell})

    def _toward(self, pose: Pose, target: Collection[Cell]) -> list[Cell]:
        # New walls only lengthen other routes, so this one is the shortest until it is blocked.
        if not self._ahead or self._ahead[0] not in self.known.exits(pose.cell):
            route = shortest_route(self.known, pose, target, through_unknown=True)
            if route is None:
                raise GaveUp(Outcome.NO_PATH)
            self._ahead = deque(route[1:])
        return [self._ahead.popleft()]
