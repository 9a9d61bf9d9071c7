"""Wall followers: keep one hand on the wall."""

from typing import ClassVar

from xagu.maze.geometry import Cell, Pose, Turn
from xagu.maze.model import Course
from xagu.maze.walls import Wall, Walls
from xagu.planning.planner import GaveUp, Outcome, Planner


class Follower(Planner):
    preference: ClassVar[tuple[Turn, ...]]

    def __init__(self, course: Course, known: Walls) -> None:
        super().__init__(course, known)
        self._been: set[Pose] = set()

    def toward_goal(self, pose: Pose) -> list[Cell]:
        # The next step depends only on the pose, so a repeated pose repeats for ever.
        if pose in self._been:
            raise GaveUp(Outcome.LOOPED)
        self._been.add(pose)
        for heading in map(pose.heading.turned, self.preference):
            if self.known[pose.cell, heading] is Wall.OPEN:
                return [pose.cell.step(heading)]
        raise GaveUp(Outcome.NO_PATH)


class RightHand(Follower):
    preference = (Turn.RIGHT, Turn.NONE, Turn.LEFT, Turn.ABOUT)


class LeftHand(Follower):
    preference = (Turn.LEFT, Turn.NONE, Turn.RIGHT, Turn.ABOUT)
