"""Follows the board's progress through the legs and segments that it has been sent."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from xagu.maze.geometry import Pose
from xagu.protocol.messages import STEP_QUEUE, State

LEGS_AHEAD = 3  # a lost robot drives these before it can be stopped


@dataclass
class Step:
    """A leg or a segment, by the number that the board's reports give it."""

    number: int
    poses: Sequence[Pose]  # a leg's, from after its turn; or those that a segment enters
    is_segment: bool
    reached: int = 0  # the furthest of a leg's poses that the board has reported


class SentSteps:
    """The steps that have been sent, until the board reports that they are behind the robot."""

    def __init__(self) -> None:
        self.steps: deque[Step] = deque()
        self._braking = False

    def has_room(self, *, for_segment: bool) -> bool:
        """One place in the board's queue may hold a reported step that is still running."""
        legs = sum(not step.is_segment for step in self.steps)
        return len(self.steps) < STEP_QUEUE - 1 and (for_segment or legs < LEGS_AHEAD)

    def clear(self) -> None:
        self.steps.clear()
        self._braking = False

    def passed_on_legs(self, state: State) -> list[Pose]:
        """The poses up to the cell whose walls are reported. Earlier reports may have been lost."""
        if not (leg := self._find(state.leg, is_segment=False)):
            return []
        leg.reached = min(max(leg.reached, state.cell), len(leg.poses) - 1)
        if leg.reached == len(leg.poses) - 1:
            return self._pop_through(leg)
        earlier = self.steps.index(leg)
        passed = self._pop_through(self.steps[earlier - 1]) if earlier else []
        return [*passed, leg.poses[leg.reached]]

    def passed_on_segments(self, state: State) -> list[Pose]:
        """The poses up to the end of the last finished segment."""
        if self._find(state.leg, is_segment=True):
            self._braking = True  # for a wall, against which the wheels may slide on
        segment = self._find(state.finished, is_segment=True)
        return self._pop_through(segment) if segment and not self._braking else []

    def _find(self, number: int, *, is_segment: bool) -> Step | None:
        steps = (s for s in self.steps if (s.number, s.is_segment) == (number, is_segment))
        return next(steps, None)

    def _pop_through(self, last: Step) -> list[Pose]:
        steps = [self.steps.popleft() for _ in range(self.steps.index(last) + 1)]
        self._braking &= bool(self.steps)
        return [pose for s in steps for pose in (s.poses if s.is_segment else s.poses[-1:])]
