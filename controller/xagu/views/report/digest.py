"""A journal, boiled down to what a replay draws. A live run is digested as its lines come.

Each row begins with its time, and rows are only ever added.
"""

from collections import defaultdict
from typing import Any

from xagu.errors import BadInput, Cause
from xagu.maze.geometry import Cell, Heading
from xagu.maze.walls import Wall, Walls
from xagu.mission.events import Phase
from xagu.mission.journal import Recording
from xagu.planning import PLANNERS
from xagu.views.report.series import Record, Rows, Series

APART_S = 0.001  # between moves that were heard of together, so that a step can stop at each


class Digest:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._rows: Rows = defaultdict(list)
        self._series = Series(recording.header, self._rows)
        self._seconds, self._moved_s = 0.0, 0.0
        self._cell = recording.first_map.start.cell
        self._stack = _Stack()
        self._race: list[Cell] | None = None  # as driven so far
        self._race_began_s = 0.0
        self._ending: Record | None = None

    def facts(self) -> Record:
        header, maze, true_maze = (
            self._recording.header,
            self._recording.first_map,
            self._recording.true_maze,
        )
        robot, where = header.robot, header.port or f"the {header.sim} simulator"
        started = header.started[:16].replace("T", " ")
        return {
            "name": header.name,
            "about": f"{robot.name} with {header.planner}, on {where}, {started}",
            "size": maze.size,
            "start": [*maze.start.cell, maze.start.heading],
            "goal": sorted(maze.goal),
            "flood": header.planner == "flood",
            "firstWalls": walls_text(maze.walls),
            "trueWalls": true_maze and walls_text(true_maze.walls),
            "cellMm": robot.maze.cell_mm,
            "outline": [[round(mm, 1) for mm in corner] for corner in robot.body.outline],
            "sensors": [[s.forward_mm, s.left_mm, s.angle_deg] for s in robot.sensors.values()],
            "plots": self._series.plots,
        }

    def news(self) -> Record:
        """What has been read since it was last asked."""
        rows = dict(self._rows)
        self._rows.clear()
        return {"seconds": max(self._seconds, self._moved_s), "rows": rows, "ending": self._ending}

    def read(self, event: Record) -> None:
        rows, t = self._rows, float(event["t"])
        self._seconds = max(self._seconds, t)
        match event["event"]:
            case "mapped":
                heading, wall = Heading[event["heading"].upper()], Wall[event["wall"].upper()]
                rows["walls"].append([t, *event["cell"], heading, wall])
            case "moved":
                cell = Cell(*event["pose"][0])
                if event.get("found") and self._race and cell in self._race:
                    del self._race[self._race.index(cell) :]  # only its wheels went further
                self._move(t, cell, Heading[event["pose"][1].upper()])
            case "decided":
                self._decide(t, event)
            case "began":
                self._end_race(t, None)
                rows["phases"].append([t, str(event["phase"])])
                if event["phase"] == Phase.RACE:
                    self._race, self._race_began_s = [self._cell], t
            case "raced":
                self._end_race(t, event["seconds"])
            case "noted":
                rows["notes"].append([t, *event["cell"], event["kind"], event["value"]])
            case "tracked":
                rows["track"] += event["points"]
            case "ended":
                self._end(t, event)
            case _:
                self._series.read(t, event)

    def _move(self, t: float, cell: Cell, heading: Heading) -> None:
        t = self._moved_s = round(max(t, self._moved_s + APART_S), 3)
        self._rows["poses"].append([t, *cell, heading])
        if cell != self._cell:
            self._cell = cell
            self._series.enter_cell(t)
            self._rows["stacks"] += ([t, *change] for change in self._stack.enter(cell))
            if self._race:
                self._race.append(cell)

    def _decide(self, t: float, event: Record) -> None:
        cells, top = ([Cell(*cell) for cell in event[key]] for key in ("cells", "stack_top"))
        changes = self._stack.decide(self._cell, cells, event["stack_kept"], top)
        self._rows["stacks"] += ([max(t, self._moved_s), *change] for change in changes)
        if self._race:
            self._rows["routes"].append([t, "planned", self._race + cells])

    def _end_race(self, t: float, seconds: float | None) -> None:
        if self._race:
            self._rows["routes"].append([t, "driven", self._race])
            if seconds is not None:
                self._rows["races"].append([self._race_began_s, round(seconds, 2)])
        self._race = None

    def _end(self, t: float, event: Record) -> None:
        outcome, was_racing = event["outcome"], bool(self._race)
        if event.get("lost"):  # so it did not drive the cells that it counted
            self._race = None
        # A journal of 0.1 or 0.2 does not say when its race ended, and has its plan for a route.
        self._end_race(t, t - self._race_began_s if outcome == "arrived" else None)
        if event.get("route") and not was_racing:
            self._rows["routes"].append([t, "driven", event["route"]])
        self._ending = ending_of(event, self._recording.header.planner)


class _Stack:
    """A planner pops all the way back before the mouse moves. This one keeps pace with the mouse.

    A change is how many cells are kept, and those that go on top of them.
    """

    def __init__(self) -> None:
        self._planners: list[Cell] = []
        self._shown: list[Cell] = []
        self._shared = 0  # cells at the bottom of both
        self._bound_for: Cell | None = None

    def decide(self, here: Cell, cells: list[Cell], kept: int, top: list[Cell]) -> list[Any]:
        planners, shown = self._planners, self._shown
        planners[kept:] = top
        # A fresh planner's stack begins where the mouse is. Older journals left out that cell.
        if len(planners) == 2 and cells == planners[1:]:
            planners[0], kept = here, 0
        self._shared = min(self._shared, kept)
        while (
            planners[self._shared : self._shared + 1]
            == shown[self._shared : self._shared + 1]
            != []
        ):
            self._shared += 1
        self._bound_for = cells[-1] if planners and cells else None
        if planners and not self._shared:
            self._shown, self._shared = planners[:1], 1
            return [(0, planners[:1])]
        return []

    def enter(self, cell: Cell) -> list[Any]:
        shared, shown = self._shared, self._shown
        if self._bound_for is None:  # the search is over, and its last stack stays
            return []
        if cell == self._bound_for:
            shown[shared:] = self._planners[shared:]
            self._shared, self._bound_for = len(shown), None
            return [(shared, shown[shared:])]
        if cell in shown[shared - 1 :]:
            del shown[shown.index(cell, shared - 1) + 1 :]
            return [(len(shown), [])]
        return []


def ending_of(event: Record, planner: str) -> Record:
    outcome, causes = event["outcome"], event.get("causes") or []
    words = str(event["fault"] or event.get("reason") or "")
    if causes[:1] == [Cause.STOPPED] or words.startswith("interrupted"):
        headline, words = "Stopped", ""
    elif outcome == "no_path" and (words or not (planner in PLANNERS or "reason" in event)):
        headline = "Gave up"
    else:
        headline = outcome.replace("_", " ").capitalize()
    return {"headline": headline, "words": words, "causes": causes}


def digest(recording: Recording) -> Record:
    try:
        digesting = Digest(recording)
        for event in recording.events:
            digesting.read(event)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise BadInput(f"one of the journal's events is damaged ({error})") from error
    return digesting.facts() | digesting.news()


def walls_text(walls: Walls) -> str:
    """A digit for each side of each cell."""
    return "".join(str(wall) for cell in walls.by_cell() for wall in cell)
