"""Live views in the terminal: what a robot senses, and a run as it happens."""

from collections.abc import Sequence

import numpy as np
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Column, Table
from rich.text import Text

from xagu.device.device import Device, Heard, Polled, Sent
from xagu.maze.geometry import Cell
from xagu.maze.model import Course, Maze
from xagu.maze.text_maze import ARROWS, VISITED, Mark, end_marks, fitted_map, route_marks
from xagu.maze.walls import Walls
from xagu.mission.debugging import is_terminal_lent
from xagu.mission.events import (
    Began,
    Decided,
    Event,
    Found,
    Loaded,
    Mapped,
    Moved,
    Noted,
    Phase,
    Printed,
    Resized,
    Stepped,
)
from xagu.protocol.messages import State, unpack_walls
from xagu.views.results import count
from xagu.views.source import SourceView

_BAR_CHARACTERS = 40
_WALL_WORDS = ("not seen", "open", "wall")


def dashboard(device: Device, *, blocked: bool) -> Table:
    """Return a table of what a robot senses now, for `xagu drive`."""
    state, ranger = device.state, device.profile.ranger
    table = Table.grid(padding=(0, 2))
    table.add_row("robot", "stopped by a wall" if blocked else state.mode.name.lower())
    walls = zip(("left", "front", "right"), unpack_walls(state.walls).values(), strict=True)
    table.add_row("walls", ", ".join(f"{side} {_WALL_WORDS[seen]}" for side, seen in walls))
    if state.battery_mv:
        table.add_row("battery", f"{state.battery_mv / 1000:.1f} V")
    if device.readings:
        readings = device.readings[-1]
        table.add_row("encoders", "left {}, right {}".format(*readings.counts))
        values = ranger.values(np.array(readings.sensors, float))
        for name, value in zip(ranger.sensors, np.maximum(values, 0), strict=True):
            words = "nothing" if np.isnan(value) else f"{value:.0f} {ranger.unit}"
            bar = "#" * round(_BAR_CHARACTERS * min(1, np.nan_to_num(value) ** 0.5 / 32))
            table.add_row(name.replace("_", " "), f"{words:>11}  {bar}")
    return table


_STATUS_LINES = 3
_SOURCE_COLUMNS, _SOURCE_LINES = 32, 6  # the least that a program gets, beside the map or under it
_SILENT_WARNING_S = 0.5
_MMS_COLOURS = {
    **{"k": "black", "b": "bright_blue", "a": "grey62", "c": "bright_cyan", "g": "bright_green"},
    **{"o": "orange1", "r": "bright_red", "w": "bright_white", "y": "bright_yellow", "B": "blue"},
    **{"C": "cyan", "A": "grey35", "G": "green", "R": "red", "Y": "yellow"},
    **{"m": "bright_magenta", "p": "pink1"},  # only Karel has these
}


class RunView:
    """A live view of a run. It listens to the mission's events, and Rich draws it."""

    def __init__(self, title: str, course: Course, known: Walls) -> None:
        self._title = title
        self._course = course
        self._known = known.copy()
        self._pose = course.start
        self._visited = {course.start.cell}
        self._phase: Phase | None = None
        self._stack: Sequence[Cell] = ()
        self._race: list[Cell] = []
        self._link = Polled(0, 0, 0)
        self._estimate_s: float | None = None
        self._notes: dict[str, dict[Cell, str]] = {"color": {}, "text": {}}
        self._commands = 0
        self._battery_mv = 0
        self._seconds = 0.0
        self._source: SourceView | None = None
        self.can_step = self.is_stepping = False  # through a program's lines, by the keys

    def __call__(self, seconds: float, event: Event) -> None:
        self._seconds = seconds
        match event:
            case Polled():
                self._link = event
            case Heard(State() as state):
                self._battery_mv = state.battery_mv
            case Sent():
                self._commands += 1
            case Moved(pose, found):
                self._pose = pose
                if found:
                    self._visited, self._race = set(), []
                self._visited.add(pose.cell)
            case Mapped(cell, heading, wall):
                self._known.set_physical((cell, heading), wall)
            case Resized(size, shift):
                self._known.resize(size, shift)
                self._course = Course(size, event.pose(self._course.start), frozenset())
                self._pose, self._stack = event.pose(self._pose), event.cells(self._stack)
                self._visited = set(event.cells(self._visited))
            case Found(goal):
                self._course = self._course._replace(goal=frozenset(goal))
            case Noted(cell, kind, value):
                self._notes[kind][cell] = value
            case Loaded(_, source):
                self._source = SourceView(source)
            case Stepped(line) if self._source:
                self._source.line = line
            case Printed(text) if self._source:
                self._source.prints.append(text)
            case Began(phase, estimate_s):
                self._phase, self._estimate_s = phase, estimate_s
            case Decided(cells, stack):
                self._stack = stack
                if self._phase is Phase.RACE and not self._race:
                    self._race = [self._pose.cell, *cells]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        marks = dict.fromkeys(self._visited, VISITED)
        marks |= dict.fromkeys(self._stack, Mark("*", "yellow"))
        marks |= route_marks(self._race) | end_marks(self._course)
        for cell, text in self._notes["text"].items():
            if text:
                marks[cell] = Mark(text[:3], "white")
        for cell, code in self._notes["color"].items():
            if code:
                marks[cell] = Mark(marks.get(cell, VISITED).letter, f"reverse {_MMS_COLOURS[code]}")
        marks[self._pose.cell] = Mark(ARROWS[self._pose.heading], "bold reverse magenta")
        columns, lines = options.max_width, console.height - _STATUS_LINES - 1
        yield _one_line((self._title, "bold"))
        if self._source:
            yield from self._with_source(self._source, marks, columns, lines - 1)
        else:
            yield fitted_map(self._known, marks, self._pose.cell, columns, lines)
        yield self._progress(columns)
        yield self._link_state()

    def _with_source(
        self, source: SourceView, marks: dict[Cell, Mark], columns: int, lines: int
    ) -> RenderResult:
        """Draw the map with a program beside it, or under it on a narrow screen."""
        picture = fitted_map(self._known, marks, self._pose.cell, columns, lines)
        if columns - (width := max(map(len, picture.split()))) > _SOURCE_COLUMNS:
            both = Table.grid(Column(width=width + 2), Column(width=columns - width - 2))
            both.add_row(picture, source.drawn(lines))
            yield both
        else:
            picture = fitted_map(
                self._known, marks, self._pose.cell, columns, lines - _SOURCE_LINES
            )
            yield picture
            yield source.drawn(max(1, lines - len(picture.split())))
        if self.can_step and not is_terminal_lent():
            step = "Enter: next line   C: continue" if self.is_stepping else "Enter: step by line"
            yield _one_line((f"{step}   Space: stop", "dim"))

    def _progress(self, columns: int) -> Text:
        line = _one_line(
            (self._phase or "connecting", "bold"), f"  {self._seconds:.0f} s  at {self._pose.cell}"
        )
        if self._estimate_s:
            line.append(f"  expecting {self._estimate_s:.1f} s")
        if self._stack:
            line.append(f"  stack of {len(self._stack)}: ")
            shown = max(1, (columns - len(line) - 3) // 8)
            top = " ".join(map(str, self._stack[-shown:]))
            line.append("… " * (len(self._stack) > shown) + top, "yellow")
        return line

    def _link_state(self) -> Text:
        link = self._link
        silent = link.silent_s > _SILENT_WARNING_S
        return _one_line(
            (f"link silent for {link.silent_s:.0f} s", "bold red") if silent else "link ok",
            f"  {link.round_trip_s * 1000:.0f} ms round trip",
            f"  {self._commands} commands  {link.resent_frames} resent",
            f"  {self._battery_mv / 1000:.1f} V" if self._battery_mv else "",
        )


def _one_line(*pieces: str | tuple[str, str]) -> Text:
    """Join styled text into a line that is cut short if it does not fit."""
    return Text.assemble(*pieces, no_wrap=True, overflow="ellipsis")


_SERVE_STATUS_LINES = 5  # the port's name, a hint, the title, the status and the cursor
_ROBOT = Mark("@", "bold reverse magenta")
_CONTACT = Mark("x", "bold red")


def describe_position(cell: Cell, contacts: int) -> str:
    """Say which cell a simulated robot is in, and how often it has touched a wall."""
    return f"The robot is in {cell}, with {count(contacts, 'contact')}."


class TruthView:
    """A live view of where the robot of `xagu serve` really is, whatever its host believes."""

    def __init__(self, title: str, maze: Maze) -> None:
        self._title, self._maze = title, maze
        self._cell, self._contacts = maze.start.cell, 0
        self._touched: set[Cell] = set()

    def __call__(self, cell: Cell, contacts: int) -> None:
        if contacts > self._contacts:
            self._touched.add(cell)
        self._cell, self._contacts = cell, contacts

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        marks = dict.fromkeys(self._touched, _CONTACT) | end_marks(self._maze.course)
        marks[self._cell] = _ROBOT
        room = options.max_width, console.height - _SERVE_STATUS_LINES
        yield _one_line((self._title, "bold"))
        yield fitted_map(self._maze.walls, marks, self._cell, *room)
        status = describe_position(self._cell, self._contacts), "red" if self._contacts else ""
        yield _one_line(status, ("   @ robot   x contact", "dim"))
