"""What a mission leaves behind: its result, and the map that is kept for the next run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from xagu.errors import Cause, RobotFault, RobotLost
from xagu.localisation.start_cell import StartCell
from xagu.maze.geometry import Cell, Pose, Size
from xagu.maze.model import CORNER_START, Maze
from xagu.maze.scene import Drawable, Scene
from xagu.maze.walls import Side, Wall, Walls, shifted
from xagu.mission.events import Began, Ended, Event, Found, Mapped, Phase, Resized
from xagu.planning.offline import summary
from xagu.planning.planner import Outcome

MISLED = (Cause.START, Cause.CELL_SIZE)  # these spoil the map from the first cell on
# After these the robot was out of place, whichever fault stopped it.
_OUT_OF_PLACE = {*MISLED, Cause.CALIBRATION, Cause.SPEED, Cause.MOVED}
# A lost robot finds out late, so what it mapped in about its last eight cells is not kept.
WALLS_DROPPED_WHEN_LOST = 24


@dataclass
class Race:
    """One race: its speed as a multiple of the profile's, its time, and how well it went."""

    speed: float
    estimate_s: float
    seconds: float | None = None  # set once the robot has confirmed that it is in the goal
    stray_mm: int = 0  # the furthest that the robot was from its line, by its own estimate
    lag_mm: int = 0  # the most that a wheel fell behind
    disturbed: bool = False  # by a wall, a slide or a hand


@dataclass(repr=False)
class Result(Drawable):
    """What came of a run. Times are in seconds by the robot's clock, or None if not reached.

    Attributes:
        known: The map that the run leaves.
        start: The start's cell and heading on that map.
        goal: The goal's cells on that map. There are none if `find_exit` found no exit.
        exits: The exits that `find_exit` found, each as the last cell inside and the way out.
        cell_mm: The cells' size as measured at the start, or None if the sensors cannot measure it.
        outcome: "arrived", "no_path", "looped" or "fault".
        fault: What went wrong and what to try, or None.
        trail: Every cell of the maze that was entered in the search.
        route: The cells of the best race, or None.
        proven: Whether the map rules out any route shorter than the shortest that is known.
        to_goal_s, explore_s, race_s: The search to the goal, the whole search, and the best race.
        races: Each race, with its `speed` and `seconds`.
        journal: The path of the run's journal, or None if it has none.
    """

    known: Walls
    outcome: Outcome = Outcome.FAULT
    failure: RobotFault | None = None
    causes: list[Cause] = field(default_factory=list)  # of the failure, likeliest first
    reason: str | None = None  # for giving up, where the outcome does not say it all
    trail: list[Cell] = field(default_factory=list)
    route: list[Cell] | None = None
    proven: bool = False
    differences: list[Side] = field(default_factory=list)  # from the drawing
    changes: list[Side] = field(default_factory=list)  # from an earlier run's map
    corrections: list[Side] = field(default_factory=list)  # of walls confirmed in this run
    relocations: int = 0
    to_goal_s: float | None = None
    explore_s: float | None = None
    races: list[Race] = field(default_factory=list)
    grip_mm_s2: float | None = None  # measured only for several races
    held_back: str | None = None  # why the races stopped getting faster
    told_cell_mm: float = 0  # by the profile
    start_cell: StartCell | None = None
    start: Pose = CORNER_START
    exits: list[Side] = field(default_factory=list)
    goal: frozenset[Cell] = frozenset()
    journal: Path | None = None

    def scene(self) -> Scene:
        race = "" if self.race_s is None else f", race_s: {self.race_s:.2f}"
        caption = summary(self.outcome, self.trail, self.route) + race
        caption += f"\n{self.fault or self.reason or ''}"
        marked = Scene(self.known, self.start.cell, self.goal)
        return marked._replace(trail=self.trail, route=self.route or (), caption=caption)

    @property
    def found_maze(self) -> Maze:
        """The map that a search for the exit made, with the exits as its goal."""
        return Maze(self.known, self.start, frozenset(cell for cell, _ in self.exits))

    @property
    def cell_mm(self) -> float | None:
        return self.start_cell.cell_mm if self.start_cell else None

    @property
    def best_race(self) -> Race | None:
        finished = (race for race in self.races if race.seconds is not None)
        return min(finished, key=lambda race: race.seconds or 0, default=None)

    @property
    def race_s(self) -> float | None:
        return None if (best := self.best_race) is None else best.seconds

    @property
    def race_estimate_s(self) -> float | None:
        return next((race.estimate_s for race in [self.best_race, *self.races[::-1]] if race), None)

    @property
    def fault(self) -> str | None:
        return None if self.failure is None else str(self.failure)

    @property
    def lost(self) -> bool:
        return isinstance(self.failure, RobotLost) or bool(_OUT_OF_PLACE & set(self.causes[:1]))

    def fail(self, failure: RobotFault, causes: Sequence[Cause] = ()) -> None:
        self.outcome, self.failure, self.route, self.proven = Outcome.FAULT, failure, None, False
        self.causes = list(causes) or [failure.cause or Cause.OTHER]


class MapKeeper:
    """A listener that decides which of a run's walls are kept, however the run ends."""

    def __init__(self, first_map: Maze) -> None:
        self._maze, self._first = first_map, first_map.walls.copy()
        self._changes: list[Mapped] = []
        self._before_race = 0  # how many of the changes came before the latest race
        self._end = Ended(Outcome.FAULT, None, False, None)

    def __call__(self, seconds: float, event: Event) -> None:
        if isinstance(event, Mapped):
            self._changes.append(event)
        elif isinstance(event, Began) and event.phase is Phase.RACE:
            self._before_race = len(self._changes)
        elif isinstance(event, Ended):
            self._end = event
        elif isinstance(event, Found):
            self._maze = self._maze.with_ends(None, event.goal)
        elif isinstance(event, Resized):
            self._first.resize(event.size, event.shift)
            self._maze = Maze(self._first, event.pose(self._maze.start))
            self._changes = [
                Mapped(*side, change.wall)
                for change in self._changes
                if (side := shifted((change.cell, change.heading), event.size, event.shift))
            ]

    @property
    def size(self) -> Size:
        return self._first.size

    @property
    def maze(self) -> Maze:
        """The map to keep, if the run ends now."""
        kept = self._first.copy()
        for change in self._changes[: self._count_trusted()]:
            kept.set_physical((change.cell, change.heading), change.wall)
        return replace(self._maze, walls=kept)

    def _count_trusted(self) -> int:
        """Only a run that arrives has shown that it knew its place, and may overrule earlier runs.

        A robot that is lost in a race keeps the changes by which it had found its way home.
        """
        if any(cause in MISLED for cause in self._end.causes[:1]):
            return 0
        found, trusted = self._first.copy(), len(self._changes)
        discoveries = []  # the changes that told of a wall for the first time
        for index, change in enumerate(self._changes):
            if found.is_outer(side := (change.cell, change.heading)):
                continue  # a gap there opens no route
            if self._first[side] is not Wall.UNKNOWN and self._end.outcome is not Outcome.ARRIVED:
                trusted = index
                break
            if found[side] is Wall.UNKNOWN:
                found[side] = change.wall
                discoveries.append(index)
        doubted = discoveries[-WALLS_DROPPED_WHEN_LOST:] if self._end.lost else []
        return min([trusted, *(max(index, self._before_race) for index in doubted)])
