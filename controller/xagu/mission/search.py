"""The search: follows a planner to the goal and home, and confirms its proof of the route."""

import math
from collections.abc import Callable, Collection
from itertools import pairwise

from xagu.errors import Misplaced
from xagu.maze.geometry import Cell, Pose
from xagu.maze.routes import next_stretch, shortest_route
from xagu.maze.walls import Side, Wall, Walls
from xagu.mission.config import MissionConfig
from xagu.mission.events import Began, Decided, Phase
from xagu.mission.go_to import approach, find_opening, travel
from xagu.mission.guard import guarded
from xagu.mission.mouse import Mouse
from xagu.mission.result import Result
from xagu.planning.planner import GaveUp, Outcome, Planner, most_moves

# No wall is read on a racing line. The search of a small maze would gain a second by one, and lose
# most of the second readings that its proof needs.
MOST_CELLS_WITHOUT_LINES = 144


class Search:
    """Explores a maze with the mission's planner."""

    def __init__(self, mouse: Mouse, config: MissionConfig, result: Result) -> None:
        self._mouse, self._drawn, self._result = mouse, config.drawn, result
        self._course, self._known = config.course, config.known
        self._planner = guarded(config.planner, mouse)

    def find_goal(self) -> None:
        goal = self._course.goal
        self._follow(
            goal, lambda planner, pose: [] if pose.cell in goal else planner.toward_goal(pose)
        )

    def find_home(self) -> None:
        self._follow({self._course.start.cell}, lambda planner, pose: planner.toward_home(pose))

    def confirm_proof(self) -> None:
        """Read again each wall that the proof of the shortest route rests on, if read only once."""
        mouse, checking = self._mouse, False
        for _ in range(most_moves(self._course)):
            if not (sides := self._unconfirmed_walls()):
                break
            if not checking:
                mouse.tell(Began(Phase.CONFIRM))
                checking = True
            corrections = mouse.map.corrections
            route = shortest_route(self._known, mouse.pose, {cell for cell, _ in sides})
            approach(mouse, next(side for side in sides if not route or side[0] == route[-1]))
            if mouse.map.corrections != corrections:
                self.find_home()
        if checking:
            travel(mouse, self._course.start.cell)

    def rival_route(self) -> list[Cell] | None:
        """Return a shorter route that the confirmed walls allow. None proves the known route."""
        return self._shorter_route(self._mouse.map.confirmed(self._drawn))

    def _unconfirmed_walls(self) -> list[Side]:
        """The walls that alone bar a shorter route. None, if the search has no proof anyway."""
        if self._shorter_route(self._known) or not (route := self.rival_route()):
            return []
        steps = [(a, a.heading_to(b)) for a, b in pairwise([*route, *route[-2::-1]])]
        return [side for side in steps if self._known[side] is Wall.CLOSED]

    def _shorter_route(self, walls: Walls) -> list[Cell] | None:
        """A route that those walls leave possible, and that is shorter than any known route."""
        _, start, goal = self._course
        hoped = shortest_route(walls, start, goal, through_unknown=True)
        seen = shortest_route(self._known, start, goal)
        return hoped if hoped and (not seen or len(hoped) < len(seen)) else None

    def _follow(self, target: Collection[Cell], ask: Callable[[Planner, Pose], list[Cell]]) -> None:
        """Follow the planner until it returns no cells."""
        mouse, planner, corrections = self._mouse, None, 0
        by_line = math.prod(self._course.size) > MOST_CELLS_WITHOUT_LINES
        while True:
            mouse.look_around()
            if mouse.should_look_twice:
                mouse.face(mouse.pose.heading)
                mouse.look_around()
            # Planners trust the map, so a map that proved wrong gets a fresh one.
            if planner is None or corrections != mouse.map.corrections:
                planner = self._planner(self._course, self._known)
                corrections = mouse.map.corrections
            try:
                cells = ask(planner, mouse.pose)
            except GaveUp as end:
                if end.outcome is not Outcome.NO_PATH or end.reason:
                    raise
                if (onward := next_stretch(self._known, mouse.pose, target)) is not None:
                    mouse.tell(Decided(onward, ()))  # the map has changed under its plan
                    mouse.follow(onward)
                elif not find_opening(mouse, target):
                    self._require_undisturbed()
                    raise
                planner = None
                continue
            if not cells:
                return
            mouse.tell(Decided(cells, planner.stack))
            if not mouse.follow(cells, fast=len(cells) > 1, by_line=by_line):
                planner = None

    def _require_undisturbed(self) -> None:
        """Raise Misplaced unless the robot knows its place well enough to say "no path"."""
        mouse = self._mouse
        # A robot that is askew in its start cell may find a wall wherever it turns.
        askew = len(mouse.trail) == 1 and mouse.map.contradictions
        reached_goal = self._result.to_goal_s is not None
        if askew or reached_goal or mouse.doubts_its_place:
            raise Misplaced("the robot is lost: it is walled in where it should not be")
