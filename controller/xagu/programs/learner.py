"""A learner's program as the pilot of a run: starts its process, and carries out its commands."""

import json
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from xagu.device.device import Device
from xagu.errors import BadCode, BadInput
from xagu.files import decode, read_bytes
from xagu.maze.geometry import Turn
from xagu.maze.model import Course
from xagu.maze.walls import Wall
from xagu.mission.events import Decided, Loaded, Noted, Printed, Stepped
from xagu.mission.mouse import Mouse
from xagu.planning.planner import GaveUp, Outcome, most_moves
from xagu.programs import mistakes
from xagu.programs.mission import ProgramMission
from xagu.programs.process import POLL_S, THINKING_S, Process, ProgramFault
from xagu.programs.runner import UNANSWERED
from xagu.session.entries import Kind
from xagu.session.request import Program, RunRequest
from xagu.session.running import MissionType

MAX_FILE_BYTES = 256 * 1024
SILENT_S = 10.0
STARTING_S = 60.0  # for Python to start, on a busy laptop
# A replay and a league recognise these words in a run's `reason`.
ARRIVED, ENDED_HERE = "Arrived. ", "The program ended here"
# With -P, a pupil's random.py in the working folder cannot stand in for Python's own.
_COMMAND = [sys.executable, "-P", "-c", "from xagu.programs.runner import main; main()"]

Asker = Callable[[str], str | None]  # shows a prompt, and returns the line that the user types


def learners_program(
    file: Path,
    *,
    ask: Asker | None = None,
    can_debug: bool = False,
    past_goal: bool = False,
    then_races: bool = False,
) -> Program:
    """Return the program in a file, for a `RunRequest`.

    Args:
        file: Python that uses the commands of `xagu.karel`.
        ask: Answers `input()`.
        can_debug: Let `breakpoint()` open the debugger, which `ask` also answers.
        past_goal: Let the program drive on from the goal.
        then_races: After the program, come home and race, as after a planner's search.
    """
    start = partial(_started, file, ask, can_debug, past_goal, then_races)
    return Program(str(file), start, then_races)


def league_entry(request: RunRequest, name: str, kind: Kind) -> RunRequest:
    """Return the request for a planner or a program. Both end with a race, so one score serves."""
    if kind is Kind.PLANNER:
        return replace(request, planner=name)
    return replace(request, program=learners_program(Path(name), then_races=True))


@contextmanager
def _started(
    file: Path, ask: Asker | None, can_debug: bool, past_goal: bool, then_races: bool
) -> Iterator[MissionType]:
    source, errors = read_program(file), list[str]()
    with closing(Process(_COMMAND, errors.append, {"PYTHONHASHSEED": "0"})) as process:
        process.answer(json.dumps([str(file), source, random.getrandbits(32), can_debug]))
        # Waiting here keeps Python's start out of the robot's time.
        try:
            is_debugged = json.loads(process.next_command(STARTING_S) or "")
        except (ProgramFault, ValueError) as error:
            raise BadInput(f"cannot start Python for {file}: {''.join(errors[-1:])}") from error

        def steer(device: Device, mouse: Mouse, course: Course) -> str | None:
            mouse.tell(Loaded(file.name, source))
            pilot = _Pilot(file.name, process, device, mouse, course, ask)
            return pilot.run(past_goal=past_goal, is_debugged=is_debugged)

        yield partial(ProgramMission, steer=steer, then_races=then_races)


def read_program(file: Path) -> str:
    """Return a program's source, with plain line ends. It must be valid Python."""
    try:
        data = read_bytes(file, MAX_FILE_BYTES)
    except BadInput as error:
        raise BadCode(str(error)) from error
    try:
        source = decode(data).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
        mistakes.parse(source)
    except SyntaxError as error:
        line = f", line {error.lineno}" * bool(error.lineno)
        raise BadCode(f"{file.name}{line}: {mistakes.explain_syntax(error)}") from error
    except (BadInput, ValueError, RecursionError, MemoryError) as error:
        raise BadCode(f"{file.name} is not a Python program; save it as plain text") from error
    return source


class _Pilot:
    """Carries out a program's commands on the robot.

    Turns in a row are made as one, with the next move or look, so three left turns cost a car no
    more than a right turn.
    """

    def __init__(
        self,
        name: str,
        process: Process,
        device: Device,
        mouse: Mouse,
        course: Course,
        ask: Asker | None,
    ) -> None:
        self._name, self._process, self._ask = name, process, ask
        self._device, self._mouse, self._course = device, mouse, course
        self._heading, self._line = mouse.pose.heading, 1

    @property
    def _at_goal(self) -> bool:
        return self._mouse.pose.cell in self._course.goal

    def run(self, *, past_goal: bool, is_debugged: bool) -> str | None:
        """Serve the program to its end. Return a remark on an arrival, or raise why it failed."""
        mouse = self._mouse
        self._answer(None)
        while True:
            command, argument = self._next_command(is_debugged=is_debugged)
            if command == "quit":  # in the debugger
                raise KeyboardInterrupt
            if command == "move" and self._at_goal and not past_goal:
                self._heading = mouse.pose.heading
                command, argument = "looped", "The program would drive on, so Xagu stopped it."
            elif len(mouse.trail) > (limit := most_moves(self._course)):
                command = "looped"
                argument = f"The robot is going in circles: it has made {limit} moves."
            if command in ("end", "looped", "mistake"):
                return self._ending(command, argument)
            answer = self._obey(command, argument)
            if command not in UNANSWERED:
                self._answer(answer)

    def _answer(self, answer: bool | str | None) -> None:
        """Send an answer, the pose, and the cell's walls if no question would move the robot."""
        (cell, heading), maze_map = self._mouse.pose, self._mouse.map
        sides = {turn.name.lower(): (cell, heading.turned(turn)) for turn in Turn}
        is_read = heading == self._heading and not any(map(maze_map.needs_a_look, sides.values()))
        walls = {way: maze_map.known[side] is not Wall.OPEN for way, side in sides.items()}
        pose = *cell, self._heading.name.lower(), self._at_goal
        self._process.answer(json.dumps([answer, pose, walls if is_read else {}]))

    def _next_command(self, *, is_debugged: bool) -> tuple[str, str]:
        """Wait for a command. Only waiting counts as silence, as a simulator may be paused."""
        silent_s = 0.0
        while (text := self._process.next_command(POLL_S)) == "":
            silent_s += POLL_S
            if silent_s > THINKING_S:
                self._settle()
            if silent_s > SILENT_S and not is_debugged:
                return "mistake", f"After this line, the program did nothing for {SILENT_S:.0f} s."
        command, argument, lines = json.loads(text) if text else ("end", "", [])
        for self._line in lines:
            self._mouse.tell(Stepped(self._line))
        return command, argument

    def _obey(self, command: str, argument: str) -> bool | str | None:
        mouse = self._mouse
        if command == "turn":
            self._heading = self._heading.turned(Turn[argument.upper()])
        elif command == "wall":
            self._face()
            return self._is_walled(Turn[argument.upper()])
        elif command == "move" and not self._is_walled(Turn.NONE):
            mouse.tell(Decided(ahead := [mouse.pose.cell.step(self._heading)], ()))
            return mouse.follow(ahead)
        elif command in ("color", "text"):
            mouse.tell(Noted(mouse.pose.cell, command, argument))
        elif command == "print":
            mouse.tell(Printed(argument))
        elif command == "input" and self._ask:
            self._settle()
            line = self._ask(argument)
            self._device.link.wake()
            return line
        return None

    def _is_walled(self, turn: Turn) -> bool:
        """Whether there is a wall that way. A gap in the outer wall counts as one."""
        self._mouse.look_around()
        side = self._mouse.pose.cell, self._heading.turned(turn)
        return self._mouse.map.known[side] is not Wall.OPEN

    def _face(self) -> None:
        self._mouse.look_around()
        if self._mouse.pose.heading != self._heading:
            self._mouse.face(self._heading)

    def _settle(self) -> None:
        self._face()
        self._mouse.rest()
        self._mouse.idle()

    def _ending(self, how: str, words: str) -> str | None:
        self._settle()
        place = f"{self._name}, line {self._line}:"
        if not self._course.goal.isdisjoint(self._mouse.trail):
            return None if how == "end" else f"{ARRIVED}{place} {words}"
        if how == "mistake":
            raise ProgramFault(f"{place} {words}")
        if how == "looped":
            raise GaveUp(Outcome.LOOPED, f"{place} {words}")
        advice = words or "Keep it going with `while not at_goal():`."
        raise GaveUp(
            Outcome.NO_PATH,
            f"{place} {ENDED_HERE}, with the robot in {self._mouse.pose.cell} and not in the goal. "
            + advice,
        )
