"""The mission: explore to the goal, come home, and race the fastest known route."""

from dataclasses import replace
from itertools import count

from xagu.device.device import Device
from xagu.errors import Misplaced, RobotFault, RobotLost
from xagu.maze.geometry import Cell, Turn
from xagu.maze.walls import Wall, Walls
from xagu.mission.config import MissionConfig
from xagu.mission.diagnosis import diagnose
from xagu.mission.diagnosis.evidence import Evidence
from xagu.mission.diagnosis.maze_clues import cells_misfit
from xagu.mission.events import Began, Event, Listener, Measured, Phase
from xagu.mission.exit_search import ExitSearch
from xagu.mission.go_to import travel
from xagu.mission.map import possible_gaps
from xagu.mission.map_matching import better_start, differences
from xagu.mission.mouse import Mouse
from xagu.mission.place_check import PlaceCheck
from xagu.mission.racing import Races, wary
from xagu.mission.result import Result
from xagu.mission.search import Search
from xagu.planning.planner import GaveUp, Outcome

MOST_RELOCATIONS = 2
ROUGH = 3  # walls that are built by eye stand this many times as far out as those of a cut list


class Mission:
    """One run of a robot in a maze. `result` is filled in as the run goes."""

    def __init__(self, device: Device, config: MissionConfig, listener: Listener) -> None:
        def tell(seconds: float, event: Event) -> None:
            self._evidence.note(seconds, event)
            listener(seconds, event)

        start, gaps = config.course.start, possible_gaps(config.course, config.drawn)
        if config.find_exit:  # it need not turn round to look at its entrance
            gaps = {(start.cell, start.heading.turned(Turn.ABOUT)): Wall.OPEN}
        self._mouse = mouse = Mouse(device, start, config.known, tell, gaps)
        self._device, self.result = device, Result(config.known, trail=mouse.trail)
        self._listener = listener
        self.result.told_cell_mm = device.profile.maze.cell_mm
        self._exit_search = (
            ExitSearch(mouse, device, config, self.result) if config.find_exit else None
        )
        # An unknown maze may be built by eye, and infrared cannot measure its rows and columns.
        self._is_wary = config.find_exit and not device.profile.ranger.measures_distance
        self._evidence = Evidence(config, device.profile, mouse.map, mouse.disturbances.noticed)
        self._configure(config, config.drawn or mouse.map.first)

    def _configure(self, config: MissionConfig, told: Walls) -> None:
        """Set the course. `told` is what is known of the maze by then."""
        device, mouse = self._device, self._mouse
        self._config = self._evidence.config = config
        self._course, self._told, self.result.start = config.course, told, config.course.start
        self._place = PlaceCheck(mouse, device.profile, config.course, told)
        self._search = Search(mouse, config, self.result)
        self._races = Races(device, mouse, self._place, config, self.result)

    @property
    def seconds(self) -> float:
        return self._mouse.seconds

    def run(self) -> None:
        """Run to the end or to a fault. The caller closes the device, which stops the motors."""
        result, mouse = self.result, self._mouse
        try:
            self._device.roughness = ROUGH if self._is_wary else 1
            mouse.arm()
            self._note_cell()
            try:
                self._perform()
                outcome = Outcome.ARRIVED
            except GaveUp as end:
                mouse.rest()
                outcome, result.reason = end.outcome, end.reason
            self._require_same_maze()
            result.outcome = outcome
        except RobotFault as fault:
            # Outside the maze, nothing would stop a test at the edge of a table.
            device = None if mouse.may_be_outside else self._device
            result.fail(*diagnose(fault, self._evidence, device, self._announce_test))

    def _announce_test(self) -> None:
        self._listener(self.seconds, Began(Phase.TEST))  # the evidence keeps the fault's phase

    def _note_cell(self) -> None:
        """Record the start cell's measured size, which must suit a map that is being resumed."""
        if cell := self._mouse.start_cell:
            if saved := self._config.saved_cell:
                cell.require_like(*saved)
            self.result.start_cell = cell
            self._mouse.tell(Measured(cell.cell_mm, cell.sigma_mm))

    def _perform(self) -> None:
        mouse = self._mouse
        for relocations in count():
            try:
                mouse.set_speed(self._races.usual_speed)
                if relocations:
                    travel(mouse, self._course.start.cell)
                    del mouse.trail[:-1]
                elif self._is_wary:
                    self._device.set_pace(wary(self._device.paced))
                else:
                    self._races.measure_grip()
                self._explore()
                while not self._races.are_over:
                    self._settle_on(self._races.run_next(self._search.find_goal))
                return
            except Misplaced:
                # One new wall and one cell's shift look alike in a corridor, but for a jolt.
                may_have_moved = mouse.map.lost_at or mouse.disturbances.noticed
                # Half a map of unknown size may fit a robot that has been moved out of the maze.
                may_relocate = relocations < MOST_RELOCATIONS and not self._exit_search
                if not (may_relocate and may_have_moved and mouse.relocate()):
                    raise
                self.result.relocations += 1
                mouse.tell(Began(Phase.CHECK))

    def _explore(self) -> None:
        result, mouse = self.result, self._mouse
        began_s = mouse.seconds
        mouse.tell(Began(Phase.EXPLORE))
        mouse.face(self._course.start.heading)
        if self._config.explore:
            if self._exit_search:
                self._find_exit(self._exit_search)
            else:
                self._find_goal()
                result.to_goal_s = mouse.seconds - began_s
            mouse.tell(Began(Phase.HOME))
            self._search.find_home()
            self._place.confirm_home()
            # A saved map must say whether there is an entrance, which only a robot facing it sees.
            behind = self._course.start.heading.turned(Turn.ABOUT)
            unseen = mouse.map.known.physical((mouse.pose.cell, behind)) is Wall.UNKNOWN
            if self._config.find_exit and unseen:
                mouse.face(behind)
        mouse.rest()
        result.explore_s = mouse.seconds - began_s
        result.trail = list(mouse.trail)
        if self._config.explore:
            self._search.confirm_proof()

    def _find_goal(self) -> None:
        self._search.find_goal()

    def _find_exit(self, search: ExitSearch) -> None:
        """Search for the exit. However that ends, the course becomes the maze that was mapped."""
        try:
            search.run()
        finally:
            self._configure(replace(self._config, course=search.course), self._config.known.copy())
        self._exit_search = None

    def _settle_on(self, route: list[Cell]) -> None:
        self.result.route, self.result.proven = route, self._search.rival_route() is None

    def _require_same_maze(self) -> None:
        """Note how the map differs from what the user gave, and raise a fault if it cannot fit."""
        maze_map, result, drawn = self._mouse.map, self.result, self._config.drawn
        steady = {
            side: wall for side, wall in maze_map.seen.items() if not maze_map.was_disputed(side)
        }
        if better_start(steady, self._course.start, self._told):
            raise RobotLost("the robot is lost: what it found is another part of the maze")
        result.differences = differences(maze_map.seen, drawn) if drawn else []
        changes = differences(maze_map.seen, maze_map.first)
        result.changes = [side for side in changes if not maze_map.known.is_outer(side)]
        result.corrections = [s for s in maze_map.changed if maze_map.first[s] is Wall.UNKNOWN]
        inner = [side for side in result.differences if not maze_map.known.is_outer(side)]
        if cells_misfit(self._evidence, len(inner)):
            raise RobotLost("the robot is lost: it may have miscounted the cells that it drove")
