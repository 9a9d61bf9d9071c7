"""Runs a mission in which a user's program steers the robot, in place of a planner."""

from collections.abc import Callable

from xagu.device.device import Device
from xagu.maze.model import Course
from xagu.maze.routes import without_loops
from xagu.mission.config import MissionConfig
from xagu.mission.events import Began, Event, Listener, Moved, Phase
from xagu.mission.mouse import Mouse
from xagu.mission.run import Mission

# Drives by a program's commands. It raises an error unless the robot has been in the goal, and may
# return a remark on how the program ended.
Steering = Callable[[Device, Mouse, Course], str | None]


class ProgramMission(Mission):
    """A mission that ends with the program, or else comes home and races by the program's map."""

    def __init__(
        self,
        device: Device,
        config: MissionConfig,
        listener: Listener,
        *,
        steer: Steering,
        then_races: bool = False,
    ) -> None:
        self._then_races, self._arrived_s = then_races, 0.0

        def note_arrival(seconds: float, event: Event) -> None:
            listener(seconds, event)
            if isinstance(event, Moved) and event.pose.cell in config.course.goal:
                self._arrived_s = self._arrived_s or seconds

        super().__init__(device, config, note_arrival)
        self._steer: Steering | None = steer

    def _find_goal(self) -> None:
        # A robot that was moved starts again, and a program cannot.
        if steer := self._steer:
            self._steer = None
            self.result.reason = steer(self._device, self._mouse, self._course)
        else:
            super()._find_goal()

    def _perform(self) -> None:
        if self._then_races:
            return super()._perform()
        mouse, result, began_s = self._mouse, self.result, self._mouse.seconds
        mouse.set_speed(self._races.usual_speed)
        mouse.tell(Began(Phase.EXPLORE))
        mouse.face(self._course.start.heading)
        mark = self._place.mark()
        try:
            self._find_goal()
        finally:
            result.trail, result.explore_s = list(mouse.trail), mouse.seconds - began_s
        result.to_goal_s = max(0, self._arrived_s - began_s)
        arrival = next(at for at, cell in enumerate(result.trail) if cell in self._course.goal)
        self._place.confirm(mark)
        return self._settle_on(without_loops(result.trail[: arrival + 1]))
