"""Turns a journal into the data that a replay draws. A live run is converted line by line.

Each row of data begins with its time, and rows are only ever added. A map that grows renumbers its
cells, so rows give every cell in the numbering of the first map, where it may be negative.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from xagu.errors import BadInput, Cause
from xagu.maze.geometry import Cell, Heading, Size
from xagu.maze.walls import Side, Wall, Walls
from xagu.mission.events import Phase
from xagu.mission.journal import Header, Recording
from xagu.planning import PLANNERS
from xagu.protocol.messages import TICK_US

Record = dict[str, Any]
_Rows = dict[str, list[Any]]
_SILENT_S = 0.5


_MOVE_GAP_S = 0.001  # between moves reported together, so that a replay can stop at each


class Digest:
    """Reads a journal's events, and collects the rows that the page's JavaScript draws."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._rows: _Rows = defaultdict(list)
        self._plots = _Plots(recording.header, self._rows)
        self._seconds, self._moved_s = 0.0, 0.0
        self._cell = recording.first_map.start.cell
        self._walls = recording.first_map.walls.copy()
        self._mapped = 0  # how many rows of walls there have been
        self._origin = Cell(0, 0)  # the map's south-west cell
        self._true_origin = Cell(0, 0)
        if true_maze := recording.true_maze:
            self._true_origin = _difference(self._cell, true_maze.start.cell)
        self._stack = _ShownStack()
        self._race: list[Cell] | None = None  # as driven so far
        self._unconfirmed: Record = {}  # a finished race's rows, held while its place is checked
        self._race_began_s = 0.0
        self._ending: Record | None = None

    def facts(self) -> Record:
        """Return what stays the same throughout the run."""
        recording = self._recording
        header, maze, true_maze = recording.header, recording.first_map, recording.true_maze
        robot, where = header.robot, header.port or f"the {header.sim} simulator"
        started = header.started[:16].replace("T", " ")
        return {
            "name": header.name,
            "about": f"{robot.name} with {header.planner}, on {where}, {started}",
            "size": maze.size,
            "start": [*maze.start.cell, maze.start.heading],
            "goal": [] if header.find_exit else sorted(maze.goal),
            "grows": header.find_exit,
            "flood": header.planner == "flood",
            "firstWalls": walls_text(maze.walls),
            "trueWalls": true_maze and walls_text(true_maze.walls),
            "trueBounds": [*self._true_origin, *(true_maze or maze).size],
            "cellMm": robot.maze.cell_mm,
            "outline": [[round(mm, 1) for mm in corner] for corner in robot.body.outline],
            "sensors": [[s.forward_mm, s.left_mm, s.angle_deg] for s in robot.sensors.values()],
            "plots": self._plots.plots,
        }

    def news(self) -> Record:
        """Return the rows that have been added since the last call."""
        rows = dict(self._rows)
        self._rows.clear()
        return {"seconds": max(self._seconds, self._moved_s), "rows": rows, "ending": self._ending}

    def read(self, event: Record) -> None:
        rows, t = self._rows, float(event["t"])
        self._seconds = max(self._seconds, t)
        match event["event"]:
            case "mapped":
                heading, wall = Heading[event["heading"].upper()], Wall[event["wall"].upper()]
                self._walls.set_physical((Cell(*event["cell"]), heading), wall)
                self._mapped += 1
                rows["walls"].append([t, *self._placed(event["cell"]), heading, wall])
            case "resized":
                size, shift = Size(*event["size"]), Cell(*event["shift"])
                self._walls.resize(size, shift)
                self._origin = _difference(self._origin, shift)
                rows["maps"].append(
                    [t, [*self._origin, *size], walls_text(self._walls), self._mapped]
                )
            case "found":
                rows["goals"].append([t, [*map(self._placed, event["goal"])]])
            case "moved":
                cell = self._placed(event["pose"][0])
                if event.get("found") and self._race and cell in self._race:
                    del self._race[
                        self._race.index(cell) :
                    ]  # its wheels spun, and it went no further
                self._move(t, cell, Heading[event["pose"][1].upper()])
            case "decided":
                self._decide(t, event)
            case "began":
                self._end_race(t, None)
                if event["phase"] != Phase.CHECK:
                    self._confirm_race()
                rows["phases"].append([t, str(event["phase"])])
                if event["phase"] == Phase.RACE:
                    self._race, self._race_began_s = [self._cell], t
            case "raced":
                self._end_race(t, event["seconds"])
            case "noted":
                rows["notes"].append(
                    [t, *self._placed(event["cell"]), event["kind"], event["value"]]
                )
            case "tracked":
                rows["track"] += event["points"]
            case "ended":
                self._end(t, event)
            case _:
                self._plots.read(t, event)

    def _placed(self, cell: Sequence[int]) -> Cell:
        x, y = cell
        return Cell(x + self._origin.x, y + self._origin.y)

    def _move(self, t: float, cell: Cell, heading: Heading) -> None:
        t = self._moved_s = round(max(t, self._moved_s + _MOVE_GAP_S), 3)
        self._rows["poses"].append([t, *cell, heading])
        if cell != self._cell:
            self._cell = cell
            self._plots.enter_cell(t)
            self._rows["stacks"] += ([t, *change] for change in self._stack.enter(cell))
            if self._race:
                self._race.append(cell)

    def _decide(self, t: float, event: Record) -> None:
        cells, top = ([*map(self._placed, event[key])] for key in ("cells", "stack_top"))
        changes = self._stack.decide(self._cell, cells, event["stack_kept"], top)
        self._rows["stacks"] += ([max(t, self._moved_s), *change] for change in changes)
        if self._race:
            self._rows["routes"].append([t, "planned", self._race + cells])

    def _end_race(self, t: float, seconds: float | None) -> None:
        if self._race:
            self._unconfirmed = {"routes": [t, "driven", self._race]}
            if seconds is not None:
                self._unconfirmed["races"] = [self._race_began_s, round(seconds, 2)]
        self._race = None

    def _confirm_race(self) -> None:
        """Show the last race's route and time, now that the robot has not proved to be lost."""
        for kind, row in self._unconfirmed.items():
            self._rows[kind].append(row)
        self._unconfirmed = {}

    def _end(self, t: float, event: Record) -> None:
        outcome, was_racing = event["outcome"], bool(self._race)
        if event.get("lost"):  # the robot did not drive the cells that it counted
            self._race, self._unconfirmed = None, {}
        # A journal of 0.1 or 0.2 does not say when its race ended, and has its plan for a route.
        self._end_race(t, t - self._race_began_s if outcome == "arrived" else None)
        self._confirm_race()
        if event.get("route") and not was_racing:
            self._rows["routes"].append([t, "driven", [*map(self._placed, event["route"])]])
        self._ending = ending_of(event, self._recording.header.planner)


def _difference(cell: Cell, other: Cell) -> Cell:
    return Cell(cell.x - other.x, cell.y - other.y)


class _Plots:
    """Collects the points to plot. Each is at the time that it was true, and None is a gap."""

    def __init__(self, header: Header, rows: _Rows) -> None:
        self._robot, self._rows = header.robot, rows
        self._by_cells = header.robot.odometer.has_one_speed or header.sim == "ideal"
        self._sensors = {f"sensor {name}": name.replace("_", " ") for name in self._robot.sensors}
        self._before: tuple[float, Record] | None = None
        self._entered_s: float | None = None
        self._one_way_s, self._volts, self._silent = 0.0, None, False

    @property
    def plots(self) -> list[Record]:
        speed = "Speed, from cell to cell" if self._by_cells else "Speed"
        unit = self._robot.ranger.unit
        return [
            _plot(speed, "mm/s", {"speed": ""}, "not known"),
            _plot("Sensors", unit, self._sensors, "no echo" if unit == "mm" else "no reading"),
            _plot("Battery", "V", {"battery": ""}, "not known"),
            _plot("Link delay", "ms", {"delay": ""}, "no answer"),
        ]

    def read(self, t: float, event: Record) -> None:
        if event["event"] == "polled":
            self._poll(t, event)
        elif event["event"] == "heard" and event["report"]["type"] == "Readings":
            self._take_readings(t - self._one_way_s, event["report"])
        elif event["event"] == "heard" and event["report"].get("battery_mv"):
            self._volts = round(event["report"]["battery_mv"] / 1000, 2)

    def enter_cell(self, t: float) -> None:
        before_s, self._entered_s = self._entered_s, t
        if self._by_cells and before_s is not None and t > before_s + 0.02:
            self._add("speed", (before_s + t) / 2, round(self._robot.maze.cell_mm / (t - before_s)))

    def _poll(self, t: float, event: Record) -> None:
        was_silent, self._silent = self._silent, event.get("silent_s", 0) > _SILENT_S
        if not self._silent:
            self._one_way_s = event["round_trip_s"] / 2
            self._add("delay", t, round(event["round_trip_s"] * 1000))
            if self._volts:
                self._add("battery", t, self._volts)
        elif not was_silent:
            self._before = self._entered_s = None
            for name in ("speed", "delay", "battery", *self._sensors):
                self._add(name, t, None)

    def _take_readings(self, t: float, now: Record) -> None:
        robot = self._robot
        values = robot.ranger.values(np.array(now["sensors"], float)).tolist()
        for name, value in zip(self._sensors, values, strict=True):
            self._add(name, t, None if math.isnan(value) else max(0, round(value)))
        last, self._before = self._before, (t, now)
        if self._by_cells or not last or not (ticks := (now["ticks"] - last[1]["ticks"]) % 65536):
            return
        mm = robot.counted_mm(last[1]["counts"], now["counts"])
        # This is the mean speed since the previous readings, so it is plotted half way back.
        self._add("speed", (last[0] + t) / 2, abs(round(mm / (ticks * TICK_US / 1e6))))

    def _add(self, name: str, t: float, value: float | None) -> None:
        self._rows[name].append([round(t, 3), value])


def _plot(title: str, unit: str, lines: dict[str, str], missing: str) -> Record:
    return {"title": title, "unit": unit, "lines": lines, "missing": missing}


class _ShownStack:
    """The backtracker's stack, delayed to keep pace with the mouse.

    The planner pops all the way back before the mouse moves, but a replay pops a cell at each move.
    Both methods return changes: how many cells are kept, and the cells that go on top of them.
    """

    def __init__(self) -> None:
        self._planned: list[Cell] = []
        self._shown: list[Cell] = []
        self._shared = 0  # how many cells at the bottom of both stacks are the same
        self._destination: Cell | None = None

    def decide(self, here: Cell, cells: list[Cell], kept: int, top: list[Cell]) -> list[Any]:
        planned, shown = self._planned, self._shown
        planned[kept:] = top
        # A fresh planner's stack begins where the mouse is. Older journals left out that cell.
        if len(planned) == 2 and cells == planned[1:]:
            planned[0], kept = here, 0
        self._shared = min(self._shared, kept)
        depth = min(len(planned), len(shown))
        while self._shared < depth and planned[self._shared] == shown[self._shared]:
            self._shared += 1
        self._destination = cells[-1] if planned and cells else None
        if planned and not self._shared:
            self._shown, self._shared = planned[:1], 1
            return [(0, planned[:1])]
        return []

    def enter(self, cell: Cell) -> list[Any]:
        shared, shown = self._shared, self._shown
        if self._destination is None:  # the search is over, and its last stack stays
            return []
        if cell == self._destination:
            shown[shared:] = self._planned[shared:]
            self._shared, self._destination = len(shown), None
            return [(shared, shown[shared:])]
        if cell in shown[shared - 1 :]:
            del shown[shown.index(cell, shared - 1) + 1 :]
            return [(len(shown), [])]
        return []


def ending_of(event: Record, planner: str) -> Record:
    """Return the headline, explanation and causes for a journal's last event."""
    outcome, causes = event["outcome"], event.get("causes") or []
    words = str(event["fault"] or event.get("reason") or "")
    if causes[:1] == [Cause.STOPPED] or words.startswith("interrupted"):
        headline, words = "Stopped", ""
    elif outcome == "no_path" and words.startswith("No exit"):
        headline = "No exit"
    elif outcome == "no_path" and (words or not (planner in PLANNERS or "reason" in event)):
        headline = "Gave up"
    else:
        headline = outcome.replace("_", " ").capitalize()
    return {"headline": headline, "words": words, "causes": causes}


def digest(recording: Recording) -> Record:
    """Return all the data for the replay of a whole journal."""
    try:
        digesting = Digest(recording)
        for event in recording.events:
            digesting.read(event)
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise BadInput(f"one of the journal's events is damaged ({error})") from error
    return digesting.facts() | digesting.news()


def last_origin(run: Record) -> Cell:
    """Return the south-west cell of a digest's last map, in the numbering of its rows."""
    maps = run["rows"].get("maps")
    return Cell(*maps[-1][1][:2]) if maps else Cell(0, 0)


def walls_text(walls: Walls) -> str:
    """Encode walls for the page, as a digit for each side of each cell."""
    digits = [str(wall) for cell in walls.by_cell() for wall in cell]
    for side in walls.outer_sides():
        digits[side_index(walls.size, side)] = str(walls.physical(side).value)
    return "".join(digits)


def side_index(size: Size, side: Side) -> int:
    """Return the place of a side's digit in `walls_text`."""
    (x, y), heading = side
    return (y * size.width + x) * 4 + heading
