"""Checks that the robot is really in the goal, before a run says that it has arrived."""

import math
from itertools import product
from typing import NamedTuple

from xagu.errors import Cause, RobotLost
from xagu.maze.geometry import HEADINGS, Heading, Turn
from xagu.maze.model import Course
from xagu.maze.routes import optimistic_distances, reachable
from xagu.maze.walls import Side, Wall, Walls
from xagu.mission.disturbances import Symptom
from xagu.mission.events import Began, Phase
from xagu.mission.go_to import approach, travel
from xagu.mission.map_matching import (
    may_be_elsewhere,
    push_explains_changes,
    rival_starts,
    start_telling_wall,
    telling_wall,
)
from xagu.mission.mouse import Mouse
from xagu.robot.profile import Profile

MOST_TRIPS = 6  # with one reading in 50 wrong, up to half of all trips meet a contradiction
STRAY_OPENINGS = 1  # in the outer wall, that a trip may read by mistake
SAME_RANGE = 0.4  # cells: more than a robot stands off centre, and less than a whole cell
AHEAD_DEG = 30  # a sensor that is turned further than this watches a side wall
AXES = (Heading.NORTH, Heading.SOUTH), (Heading.EAST, Heading.WEST)

_Axis = tuple[Heading, Heading]
_Ranges = dict[Heading, float]  # cells from the axle to what the sensors saw ahead


class Checkpoint(NamedTuple):
    """The counts of trouble at a moment when the robot knew its place."""

    corrections: int
    disturbances: int
    readings: int


class PlaceCheck:
    """Confirms a robot's place by readings of mapped walls. Silence confirms nothing."""

    def __init__(self, mouse: Mouse, profile: Profile, course: Course, told: Walls) -> None:
        """`told` is what was known of the maze before the run."""
        self._mouse, self._profile, self._course, self._told = mouse, profile, course, told

    def mark(self) -> Checkpoint:
        """Note the present moment, to count trouble from."""
        mouse = self._mouse
        return Checkpoint(
            mouse.map.corrections, len(mouse.disturbances.noticed), len(mouse.map.history)
        )

    def confirm(self, mark: Checkpoint) -> None:
        """Confirm the robot's place. In any doubt, drive home and back until a trip raises none."""
        mouse, maze_map, cell = self._mouse, self._mouse.map, self._mouse.pose.cell
        most_moves = len(maze_map.known.size.cells()) * len(HEADINGS)
        usual: set[Symptom] = set()  # symptoms that recur come from the robot, not from a hand
        self._rule_out_other_starts(most_moves)
        for _ in range(MOST_TRIPS):
            # Another joint may answer when the robot returns from a wall, and then again next time.
            fits = self._finds_its_walls() or self._finds_its_walls()
            mouse.hear_out()
            signs = {sign for _, sign in mouse.disturbances.noticed[mark.disturbances :]}
            doubts = maze_map.conflict or maze_map.corrections != mark.corrections or signs - usual
            doubts = doubts or self._outer_openings(mark) > STRAY_OPENINGS
            rival = may_be_elsewhere(maze_map, mouse.pose, mark.readings)
            if fits and not (doubts or rival or telling_wall(maze_map, mouse.pose)):
                if push_explains_changes(maze_map, mouse.pose):
                    break
                return
            # Wheels that run free are the only sign of a lift where the sensors see nothing.
            usual |= signs - {Symptom.LIGHT}
            mouse.tell(Began(Phase.CHECK))
            for _ in range(most_moves):
                if not (side := telling_wall(maze_map, mouse.pose)):
                    break
                approach(mouse, side)
            travel(mouse, self._course.start.cell)
            mark = self.mark()
            travel(mouse, cell)
        raise RobotLost(f"the robot is lost: it cannot confirm that this is the goal {cell}")

    def confirm_home(self) -> None:
        """If the start cell has lost a wall, face its others, as the robot may be outside."""
        mouse, maze_map = self._mouse, self._mouse.map
        sides = [(self._course.start.cell, way) for way in HEADINGS]
        if any(maze_map.shared(side) in maze_map.changed for side in sides):
            for side in sides:
                if maze_map.wall(side) is Wall.CLOSED:
                    approach(mouse, side)

    def _outer_openings(self, mark: Checkpoint) -> int:
        """Count the readings since `mark` that found an opening where the maze must end."""
        maze_map = self._mouse.map
        readings = maze_map.history[mark.readings :]
        return sum(r.wall is Wall.OPEN and maze_map.must_be_closed(r.side) for r in readings)

    def _rule_out_other_starts(self, most_moves: int) -> None:
        """If the readings fit another start too, read the walls that tell the two apart."""
        mouse, maze_map, cell = self._mouse, self._mouse.map, self._mouse.pose.cell
        left_goal = False
        for rival in rival_starts(maze_map, self._told, self._course):
            for _ in range(most_moves):
                if not (side := start_telling_wall(maze_map, self._told, rival, mouse.pose.cell)):
                    break
                if not left_goal:
                    mouse.tell(Began(Phase.CHECK))
                    left_goal = True
                approach(mouse, side)
        travel(mouse, cell)

    def _finds_its_walls(self) -> bool:
        """Whether a mapped wall on each axis is in its place, and the last reading saw a wall."""
        mouse, (cell, heading) = self._mouse, self._mouse.pose
        ways = map(heading.turned, (Turn.NONE, Turn.RIGHT, Turn.LEFT, Turn.ABOUT))
        walls = [way for way in ways if mouse.map.wall((cell, way)) is Wall.CLOSED]
        open_axes = [axis for axis in AXES if not set(axis) & set(walls)]
        ranges: _Ranges = {}
        if unplaced := [axis for axis in open_axes if not self._ranges_far_wall(axis, ranges)]:
            mouse.tell(Began(Phase.CHECK))
            # A straight passage from an entrance to an exit has no wall across it.
            found = all(map(self._finds_wall, filter(None, map(self._nearest_wall, unplaced))))
            travel(mouse, cell)
            if not (found and self._ranges_repeat(ranges, has_walls=bool(walls))):
                return False
        # Sensors that cannot see to the sides need a wall on each axis in turn.
        across = [way for way in walls if way % 2 != walls[0] % 2]
        needed = walls[:1] + ([] if self._profile.ranger.sees_all_round else across[:1])
        return all(self._finds_wall((cell, way)) for way in needed)

    def _finds_wall(self, side: Side) -> bool:
        """Go to a wall, and read it afresh and at rest."""
        mouse = self._mouse
        travel(mouse, side[0])
        mouse.face(side[1])
        found = mouse.seen[Turn.NONE] is Wall.CLOSED
        mouse.look_around()
        return found

    def _ranges_far_wall(self, axis: _Axis, ranges: _Ranges) -> bool:
        """Whether a wall along that axis is at its mapped range. It adds to `ranges`."""
        if not self._profile.ranger.sees_past_cell:
            return False
        for way in self._walled_ways(axis):
            if not math.isnan(cells := self._range(way)):
                ranges[way] = cells
            # An echo may come early from a wall's end, but never from behind a wall.
            if cells > self._mapped_range(way) - SAME_RANGE:
                # A joint between side walls also answers, but from a little further off.
                slack = SAME_RANGE / 2 if self._profile.odometer.counts_travel else SAME_RANGE
                return cells < self._mapped_range(way) + slack
        return False

    def _ranges_repeat(self, ranges: _Ranges, *, has_walls: bool) -> bool:
        """Whether the ranges in `ranges` repeat, now that walls have confirmed the place."""
        if self._profile.ranger.sees_past_cell and not (ranges or has_walls):
            raise RobotLost(
                "the robot cannot confirm its place: no wall is in range of the goal "
                f"{self._mouse.pose.cell}; give the goal cell a wall, and run again",
                Cause.OTHER,
            )

        def answers(way: Heading) -> bool:
            cells = self._range(way)  # a wall's end may answer one time, and the wall the next
            return any(
                abs(cells - at) < SAME_RANGE for at in (ranges[way], self._mapped_range(way))
            )

        heard = ([way for way in axis if way in ranges] for axis in AXES)
        return all(any(map(answers, ways)) for ways in heard if ways)

    def _range(self, way: Heading) -> float:
        """Face that way, and measure the cells to the furthest thing ahead. NaN if none is seen."""
        self._mouse.face(way)
        ranges_mm = self._mouse.ranges_mm()
        ahead_mm = [
            sensor.forward_mm + ranges_mm[name] * math.cos(math.radians(sensor.angle_deg))
            for name, sensor in self._profile.sensors.items()
            if abs(sensor.angle_deg) < AHEAD_DEG and not math.isnan(ranges_mm[name])
        ]
        return max(ahead_mm, default=math.nan) / self._mouse.cell_mm

    def _mapped_range(self, way: Heading) -> float:
        """The cells to the first mapped wall straight along that way. Infinite through a gap."""
        maze_map, cell, cells = self._mouse.map, self._mouse.pose.cell, 0
        while maze_map.known[side := (cell.step(way, cells), way)] is not Wall.CLOSED:
            cells += 1
        return cells + 0.5 if maze_map.wall(side) is Wall.CLOSED else math.inf

    def _walled_ways(self, axis: _Axis) -> list[Heading]:
        """The ways along that axis that end at a wall, the nearer first."""
        ways = sorted(axis, key=self._mapped_range)
        return [way for way in ways if math.isfinite(self._mapped_range(way))]

    def _nearest_wall(self, axis: _Axis) -> Side | None:
        """A mapped wall across that axis. One straight ahead is best, as any shift shows on it."""
        maze_map, cell = self._mouse.map, self._mouse.pose.cell
        known = maze_map.known
        for way in self._walled_ways(axis):
            line = [(cell.step(way, n), way) for n in range(math.ceil(self._mapped_range(way)))]
            if all(known[side] is not Wall.UNKNOWN for side in line):
                return line[-1]
        sides = product([*reachable(cell, known.exits), *optimistic_distances(known, {cell})], axis)
        return next((side for side in sides if maze_map.wall(side) is Wall.CLOSED), None)
