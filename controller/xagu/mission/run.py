"""The mission: explore to the goal, come home, and race the best known route."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from xagu.errors import RobotFault, RobotLost
from xagu.link.session import Link
from xagu.maze.geometry import HEADINGS, Cell, Pose
from xagu.maze.model import Course
from xagu.maze.routes import route_to, shortest_route, spread
from xagu.maze.walls import Side, Wall, Walls
from xagu.mission.events import Began, Decided, Listener, Phase
from xagu.mission.mouse import Mouse
from xagu.planning.planner import GaveUp, Outcome, Planner
from xagu.protocol.messages import LegTurn, Seen
from xagu.robot.profile import Profile

CONFIRMATIONS = 6


@dataclass
class Result:
    known: Walls
    outcome: Outcome = Outcome.FAULT
    fault: str | None = None
    lost: bool = False
    trail: list[Cell] = field(default_factory=list)
    route: list[Cell] | None = None
    proven: bool = False
    to_goal_s: float | None = None
    explore_s: float | None = None
    race_s: float | None = None

    def fail(self, fault: str) -> None:
        self.outcome, self.fault, self.route = Outcome.FAULT, fault, None


@dataclass(frozen=True)
class Orders:
    profile: Profile
    course: Course
    planner: type[Planner]
    known: Walls  # what is mapped beforehand; the run adds to it


class Mission:
    def __init__(self, link: Link, orders: Orders, listener: Listener) -> None:
        self._profile = orders.profile
        self._course = orders.course
        self._planner = orders.planner
        self._known = orders.known
        self._search_mm_s = orders.profile.motion.search_mm_s
        self._mouse = Mouse(link, orders.course.start, orders.known, listener)
        self._looked_again: set[Side] = set()
        self.result = Result(orders.known, trail=self._mouse.trail)

    @property
    def seconds(self) -> float:
        return self._mouse.seconds

    def run(self) -> None:
        """The caller closes the link, which stops the motors."""
        result, mouse = self.result, self._mouse
        try:
            mouse.arm(self._profile)
            try:
                self._explore()
                self._race()
                result.outcome = Outcome.ARRIVED
            except GaveUp as end:
                mouse.rest()
                result.outcome = end.outcome
        except RobotFault as fault:
            result.fail(str(fault) + (mouse.blame.hint() if self._profile.infrared else ""))
            result.lost = isinstance(fault, RobotLost)

    def _explore(self) -> None:
        result, mouse, (_, start, goal) = self.result, self._mouse, self._course
        began_s = mouse.seconds
        mouse.tell(Began(Phase.EXPLORE))
        mouse.face(start.heading, self._search_mm_s)
        self._search(goal, lambda planner: planner.toward_goal)
        result.to_goal_s = mouse.seconds - began_s
        mouse.tell(Began(Phase.HOME))
        self._search({start.cell}, lambda planner: planner.toward_home)
        mouse.rest()
        result.explore_s = mouse.seconds - began_s
        result.trail = list(mouse.trail)

    def _search(
        self, target: Collection[Cell], asking: Callable[[Planner], Callable[[Pose], list[Cell]]]
    ) -> None:
        mouse, planner, corrections = self._mouse, None, 0
        while True:
            mouse.look_around(self._search_mm_s)
            if mouse.pose.cell in target:
                return
            # Planners trust the map, so a map that proved wrong gets a fresh one.
            if planner is None or corrections != mouse.chart.corrections:
                planner = self._planner(self._course, self._known)
                corrections = mouse.chart.corrections
            try:
                cells = asking(planner)(mouse.pose)
            except GaveUp as end:
                if end.outcome is not Outcome.NO_PATH or not self._find_gap(frozenset(target)):
                    raise
                planner = None
                continue
            mouse.tell(Decided(cells, planner.stack))
            if not mouse.follow(cells, self._search_mm_s):
                planner = None

    def _find_gap(self, target: frozenset[Cell]) -> bool:
        """Look again at each wall that closes off the target, nearest first."""
        mouse = self._mouse
        while (barrier := mouse.chart.barrier(mouse.pose.cell, target)) is not None:
            came_from = spread(mouse.pose.cell, self._known.exits)
            suspects = set(barrier) - self._looked_again
            nearest = ((cell, heading) for cell in came_from for heading in HEADINGS)
            side = next((side for side in nearest if side in suspects), None)
            if side is None:
                return False
            cells = route_to(side[0], came_from)[1:]
            mouse.tell(Decided(cells, ()))
            if mouse.follow(cells, self._search_mm_s):
                mouse.face(side[1], self._search_mm_s)
                self._looked_again.add(side)
            mouse.look_around(self._search_mm_s)
        return True

    def _race(self) -> None:
        result, mouse, (_, start, goal) = self.result, self._mouse, self._course
        route = self._known_way(goal)
        if route and (heading := start.cell.heading_to(route[0])) != mouse.pose.heading:
            mouse.face(heading, self._search_mm_s)
            mouse.rest()
        mouse.tell(Began(Phase.RACE))
        began_s, first, corrections = mouse.seconds, len(mouse.trail) - 1, mouse.chart.corrections
        self._travel(goal, self._profile.motion.race_mm_s)
        race_s, route = mouse.seconds - began_s, mouse.trail[first:]
        self._confirm_place(corrections)
        result.race_s, result.route = race_s, route
        seen = shortest_route(self._known, start, goal)
        hoped = shortest_route(self._known, start, goal, through_unknown=True)
        result.proven = len(seen or ()) == len(hoped or ())

    def _travel(self, target: Collection[Cell], speed_mm_s: int) -> None:
        mouse = self._mouse
        while mouse.pose.cell not in target:
            cells = self._known_way(target)
            mouse.tell(Decided(cells, ()))
            if not mouse.follow(cells, speed_mm_s):
                mouse.look_around(self._search_mm_s)
        mouse.rest()

    def _known_way(self, target: Collection[Cell]) -> list[Cell]:
        route = shortest_route(self._known, self._mouse.pose, target)
        assert route, "the passages that it has driven through join all the cells that it was in"
        return route[1:]

    def _confirm_place(self, corrections: int) -> None:
        """Claim the goal only after a trip with no surprise that ends in sight of a wall."""
        mouse, cell = self._mouse, self._mouse.pose.cell
        for _ in range(CONFIRMATIONS):
            mouse.look_around(self._search_mm_s)
            walls = [way for way in HEADINGS if self._known[cell, way] is Wall.CLOSED]
            if walls and mouse.seen[LegTurn.NONE] is not Seen.CLOSED:
                mouse.face(walls[0], self._search_mm_s)  # in the air it would see none
            mouse.rest()
            if not mouse.chart.doubt and mouse.chart.corrections == corrections:
                return
            corrections = mouse.chart.corrections
            mouse.tell(Began(Phase.CHECK))
            self._travel({self._course.start.cell}, self._search_mm_s)
            self._travel({cell}, self._search_mm_s)
        raise RobotLost(f"the robot is lost: this is not like the goal {cell}; was it lifted?")
