"""Answers a user's program as the mms simulator would, with a robot as the mouse."""

import re
import time
from typing import NamedTuple

from xagu.maze.geometry import HEADINGS, Cell, Heading, Pose
from xagu.maze.model import Course
from xagu.maze.walls import Side, Wall, describe
from xagu.mission.events import Decided, Noted
from xagu.mission.go_to import travel
from xagu.mission.mouse import Mouse
from xagu.planning.planner import GaveUp, Outcome, most_moves
from xagu.programs.process import POLL_S, THINKING_S, Process, ProgramFault
from xagu.robot.profile import Profile
from xagu.robot.settings import shape_of

HANG_S = 10.0
_MAX_POLLS_PER_MOVE = 3  # a program that asks `wasReset` more often than this is waiting for it
_MAX_TEXT = 10
# In eighths of a turn, clockwise.
_SIDES = ("Front", "FrontRight", "Right", "BackRight", "Back", "BackLeft", "Left", "FrontLeft")
_WALL_QUERIES = {f"wall{name}": eighths for eighths, name in enumerate(_SIDES)}
_TURNS = {
    f"turn{name}{size}": way * eighths
    for name, way in (("Left", -1), ("Right", 1))
    for size, eighths in (("", 2), ("90", 2), ("45", 1))
}
_COLOURS = "kbacgorwyBCAGRY"
_NOTE = re.compile(r" *(set|clear)(Color|Text) +(\d{1,6}) +(\d{1,6})(?: (.*))?")
_STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
_STAT_KINDS = ("distance", "turns", "effective-distance")
_UNSOLVED_SCORE = 2000
_RESET_PENALTY = 15


class _HalfPose(NamedTuple):
    """The pose of mms's mouse, in half cells. A centre is even on both axes, and a post odd."""

    x: int
    y: int
    eighths: int  # of a turn, clockwise from north

    @classmethod
    def of(cls, pose: Pose) -> "_HalfPose":
        return cls(2 * pose.cell.x, 2 * pose.cell.y, 2 * pose.heading)

    @property
    def is_centre(self) -> bool:
        return not (self.x % 2 or self.y % 2)

    @property
    def is_post(self) -> bool:
        return bool(self.x % 2 and self.y % 2)

    @property
    def counted_cell(self) -> Cell:
        """The cell for the statistics, in which a side belongs to the cell north or east of it."""
        return Cell((self.x + 1) // 2, (self.y + 1) // 2)

    def turned(self, eighths: int) -> "_HalfPose":
        return self._replace(eighths=(self.eighths + eighths) % 8)

    def stepped(self) -> "_HalfPose":
        dx, dy = _STEPS[self.eighths]
        return _HalfPose(self.x + dx, self.y + dy, self.eighths)

    @property
    def cell_ahead(self) -> Cell:
        """The cell that the next half step lies in, unless that step meets a post."""
        after = self.stepped()
        return Cell(round((self.x + after.x) / 4), round((self.y + after.y) / 4))

    @property
    def side_ahead(self) -> Side | None:
        """The side that the next half step ends on, or None if it ends at a centre."""
        after, cell = self.stepped(), self.cell_ahead
        if after.is_centre:
            return None
        return cell, cell.heading_to(Cell(after.x - cell.x, after.y - cell.y))


class _Stats:
    """The statistics and score that `getStat` reports, by mms's rules."""

    def __init__(self) -> None:
        self._total = dict.fromkeys(_STAT_KINDS, 0.0)
        self._current = dict.fromkeys(_STAT_KINDS, 0.0)
        self._best: dict[str, float] | None = None
        self._running = False
        self._penalty = 0

    def start_run(self) -> None:
        self._current, self._running = dict.fromkeys(_STAT_KINDS, 0.0), True
        self._add("effective-distance", self._penalty)
        self._penalty = 0

    def move(self, half_steps: int) -> None:
        self._add("distance", half_steps)
        self._add("effective-distance", half_steps / 2 + 1 if half_steps > 2 else half_steps)

    def turn(self) -> None:
        self._add("turns", 1)

    def finish(self) -> None:
        self._running = False
        if self._best is None or _cost(self._current) < _cost(self._best):
            self._best = dict(self._current)

    def abandon(self, *, by_reset: bool = False) -> None:
        self._running = False
        self._penalty = _RESET_PENALTY if by_reset else self._penalty

    def get(self, name: str) -> str | None:
        figures = {
            "score": _cost(self._best) + _cost(self._total) / 10 if self._best else _UNSOLVED_SCORE
        }
        for kind in _STAT_KINDS:
            figures[f"total-{kind}"] = self._total[kind]
            figures[f"current-run-{kind}"] = self._current[kind]
            figures[f"best-run-{kind}"] = self._best[kind] if self._best else -1
        return f"{figures[name]:g}" if name in figures else None

    def _add(self, kind: str, amount: float) -> None:
        self._total[kind] += amount
        self._current[kind] += amount * self._running


def _cost(figures: dict[str, float]) -> float:
    return figures["turns"] + figures["effective-distance"]


class Server:
    """Carries out a program's commands on a robot.

    The robot may lag behind the program's mouse. A turn is made with the move after it, so that it
    can be an arc, and moves over known ground are gathered into one racing line.
    """

    def __init__(self, program: Process, mouse: Mouse, course: Course, profile: Profile) -> None:
        self._program, self._mouse, self._course = program, mouse, course
        self._profile = profile
        self._pose = _HalfPose.of(course.start)
        self._pending: list[Cell] = []  # entered by the program, but not yet by the robot
        self._stats = _Stats()
        self._notes: dict[tuple[str, Cell], str] = {}
        self._polls, self._polled_s = 0, 0.0  # of `wasReset`, since the last move or turn
        self.awaits_reset = False

    def run(self, *, past_goal: bool) -> None:
        """Serve until the program ends, waits for a reset or, unless `past_goal`, arrives."""
        mouse = self._mouse
        checked, moves, heard = 0, (0, 0), ""
        moved_s = heard_s = time.monotonic()
        while past_goal or self._course.goal.isdisjoint(mouse.trail[checked:] + self._pending):
            checked = len(mouse.trail) - 1
            # A simulator's clock waits for the program. A real robot needs its heartbeat.
            command = self._program.next_command(POLL_S)
            if command is None:
                break
            if command:
                if answer := self._obey(command):
                    self._program.answer(answer)
                heard, heard_s = command, time.monotonic()
            elif time.monotonic() > heard_s + THINKING_S:
                self._settle()
            if (progress := (len(mouse.trail), len(self._pending))) != moves:
                moves, moved_s, self._polls = progress, time.monotonic(), 0
            if sum(moves) > most_moves(self._course):
                raise GaveUp(Outcome.LOOPED)
            if time.monotonic() > moved_s + HANG_S:
                self.awaits_reset = self._polls > 1 and self._polled_s > moved_s + HANG_S / 2
                if self.awaits_reset:
                    break
                if heard_s > moved_s + HANG_S / 2:
                    raise ProgramFault(
                        f"the algorithm keeps asking and never moves: after {HANG_S:.0f} s in one "
                        f"cell it is still sending commands such as {heard[:40]!r}; look for a "
                        "loop that never gets to moveForward"
                    )
                raise ProgramFault(
                    f"the algorithm hung: it has not moved for {HANG_S:.0f} s; "
                    "does it flush each command that it prints?"
                )
        self._settle()

    def _settle(self) -> None:
        self._catch_up(rolls_on=False)
        heading, diagonal = divmod(self._pose.eighths, 2)
        if self._pose.is_centre and not diagonal and heading != self._mouse.pose.heading:
            self._mouse.face(Heading(heading))
        self._mouse.rest()
        self._mouse.idle()

    def _obey(self, command: str) -> str | None:
        """Carry out a command and return its answer. As in mms, an unknown command gets none."""
        if note := _NOTE.fullmatch(command):
            self._note(note[2].lower(), Cell(int(note[3]), int(note[4])), note[5], note[1] == "set")
            return None
        name, *arguments = command.split() or [""]
        if len(arguments) > 1:
            return None
        number = arguments[0] if arguments else "1"
        count = int(number) if re.fullmatch(r"[-+]?\d{1,9}", number) else 0
        if name in _WALL_QUERIES:
            return str(self._is_walled(_WALL_QUERIES[name], count)).lower()
        if name in ("moveForward", "moveForwardHalf"):
            return self._move(count * (2 if name == "moveForward" else 1))
        if name == "getStat" and arguments:
            return self._stats.get(arguments[0])
        return None if arguments else self._obey_plain(name)

    def _obey_plain(self, name: str) -> str | None:
        if name in _TURNS:
            self._pose = self._pose.turned(_TURNS[name])
            self._stats.turn()
            self._polls = 0
            return "ack"
        if name == "wasReset":
            self._polls, self._polled_s = self._polls + 1, time.monotonic()
            if self._polls > _MAX_POLLS_PER_MOVE:  # such a loop leaves no pause for the heartbeat
                self._settle()
                time.sleep(POLL_S)
            return "false"
        if name == "ackReset":
            self._catch_up(rolls_on=False)
            travel(self._mouse, self._course.start.cell)
            self._pose = _HalfPose.of(self._course.start)
            self._stats.abandon(by_reset=True)
            return "ack"
        if name in ("clearAllColor", "clearAllText"):
            for kind, cell in [key for key in self._notes if key[0] == name[8:].lower()]:
                self._note(kind, cell, None, setting=False)
        width, height = map(str, self._course.size)
        return {"mazeWidth": width, "mazeHeight": height}.get(name)

    def _is_walled(self, eighths: int, half_steps: int) -> bool:
        pose = self._pose.turned(eighths)
        for step in range(max(1, half_steps)):
            if pose.stepped().is_post:
                return True
            if (side := pose.side_ahead) and self._wall_at(side, nearest=step < 2) is Wall.CLOSED:
                return True
            pose = pose.stepped()
        return False

    def _wall_at(self, side: Side, *, nearest: bool) -> Wall:
        """Return a wall's state. From a cell's side, the robot enters the cell to read it."""
        mouse = self._mouse
        if mouse.map.needs_a_look(side):
            if nearest and not self._pose.is_centre:
                self._enter(side[0])
            self._catch_up()
        if not self._pending:
            mouse.look_around()
        if mouse.map.known[side] is Wall.UNKNOWN:
            raise ProgramFault(
                f"the algorithm asked about {describe(side)}, which is out of sight; a robot sees "
                "only the walls of the cell that it is in"
            )
        return mouse.map.known[side]

    def _move(self, half_steps: int) -> str:
        _, start, goal = self._course
        if half_steps < 1 or self._is_walled(0, 1):
            return "crash"
        if self._pose.eighths % 2:
            self._require_room_on_diagonals()
        if self._pose.counted_cell == start.cell:
            self._stats.start_run()
        self._stats.move(half_steps)
        while half_steps and not self._is_walled(0, 1):
            if not self._enter(self._pose.cell_ahead):  # from nearer, the robot saw a wall
                self._pose = _HalfPose.of(self._mouse.pose)._replace(eighths=self._pose.eighths)
                break
            self._pose, half_steps = self._pose.stepped(), half_steps - 1
        if self._pose.counted_cell in goal:
            self._stats.finish()
        elif self._pose.counted_cell == start.cell:
            self._stats.abandon()
        return "crash" if half_steps else "ack"

    def _enter(self, cell: Cell) -> bool:
        """Move into a cell, or queue it for a racing line. Return False if a wall is there."""
        mouse = self._mouse
        route = [mouse.pose.cell, *self._pending]
        if cell == route[-1]:
            return True
        if route[-2:-1] == [cell]:  # a racing line cannot turn back
            self._catch_up()
        unread = any(mouse.map.needs_a_look((cell, way)) for way in HEADINGS)
        at_once = unread or not self._profile.cornering_mm_s2
        if at_once and not self._pending:
            mouse.tell(Decided([cell], ()))
            return mouse.follow([cell])
        self._pending.append(cell)
        if at_once:
            self._catch_up()
        return True

    def _catch_up(self, *, rolls_on: bool = True) -> None:
        mouse, cells, self._pending = self._mouse, self._pending, []
        if not cells:
            return
        mouse.tell(Decided(cells, ()))
        if not mouse.follow(cells, fast=len(cells) > 1, rolls_on=rolls_on):
            travel(mouse, cells[-1])  # the program has been told that it is there

    def _require_room_on_diagonals(self) -> None:
        profile, shape = self._profile, shape_of(self._profile)
        asked = "the algorithm asked for a diagonal move, but"
        if shape.width_mm > shape.widest_on_diagonals_mm:
            raise ProgramFault(
                f"{asked} {profile.name} is {shape.width_mm:.0f} mm wide, and only "
                f"{shape.widest_on_diagonals_mm:.0f} mm fits between the posts of "
                f"{shape.cell_mm:g} mm cells; use square turns, or larger cells"
            )
        if not profile.cornering_mm_s2:
            raise ProgramFault(
                f"{asked} {profile.name} stops to turn, and cannot drive one; diagonals need "
                "infrared sensors, and motion.cornering_mm_s2 above 0"
            )

    def _note(self, kind: str, cell: Cell, value: str | None, setting: bool) -> None:
        if setting and kind == "color":
            value = (value or "").strip()
            if len(value) != 1 or value not in _COLOURS:
                return
        value = re.sub("[^ -~]", "?", value or "")[:_MAX_TEXT] if setting else ""
        if self._course.size.holds(cell) and value != self._notes.get((kind, cell), ""):
            self._notes[kind, cell] = value
            self._mouse.tell(Noted(cell, kind, value))
