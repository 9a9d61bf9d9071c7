"""Guards a user's planner: checks its answers, and turns a crash or a hang into one line."""

import builtins
import ctypes
import operator
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, redirect_stdout
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from threading import Thread, current_thread
from types import CodeType, FunctionType
from typing import Any, Generic, Protocol, TypeVar

from xagu.errors import BadCode
from xagu.maze.geometry import Cell, Pose
from xagu.maze.model import Course
from xagu.maze.routes import shortest_route
from xagu.maze.walls import Walls
from xagu.mission.debugging import debuggers_tracer, is_debugged, lend_terminal, reclaim_terminal
from xagu.planning import PLANNERS
from xagu.planning.planner import GaveUp, Outcome, Planner, most_moves

HANG_S = 10.0
THINKING_S = 0.2  # before the robot is polled; any sooner, and a simulated run would not repeat
LONGEST_WAIT_S = 1.0  # that counts toward a hang; for the rest, Xagu itself was suspended
_Answer = TypeVar("_Answer")


class WaitingRobot(Protocol):
    """The robot that waits for a planner's answer. `Mouse` is one."""

    def idle(self) -> None: ...

    def paused(self) -> AbstractContextManager[None]: ...


def call_blaming(
    file: str, function: Callable[[], _Answer], robot: WaitingRobot | None = None
) -> _Answer:
    """Run a user's code while the robot waits. Raise BadCode, with the line, if it fails."""
    call = _Call(file, function, robot)
    answer = call.finished()
    if (error := answer.exception()) is None or isinstance(error, GaveUp):
        return answer.result()
    frames = traceback.extract_tb(error.__traceback__)
    where = _place(file, frames)
    if _in_debugger(frames) and call.input_ended:
        raise BadCode(f"{where}: the planner stopped for a debugger; remove its breakpoint()")
    if _in_debugger(frames):  # the user has quit it
        raise KeyboardInterrupt
    if isinstance(error, SystemExit):
        raise BadCode(f"{where}: the planner called exit; raise GaveUp(Outcome.NO_PATH) instead")
    hint = "; write `def __init__(self, course, known):`" * (".__init__() takes" in str(error))
    undecodable = any(words in str(error) for words in ("null bytes", "'utf-8'", "Non-UTF-8"))
    hint += "; save the file as UTF-8" * (
        undecodable and isinstance(error, SyntaxError | ValueError)
    )
    raise BadCode(f"{where}: {type(error).__name__}: {error}{hint}") from error


class _Call(Generic[_Answer]):
    """One call of a user's code, in a thread of its own, so that the caller can end a hang.

    The caller reads each line for the code's `input`, which is also pdb's prompt. The robot is
    then at rest, the wait is no hang, and Ctrl-C leaves no thread reading the keyboard.
    """

    _tracer: Any = None  # keeps the breakpoints that were set in pdb, from one thread to the next

    def __init__(
        self, file: str, function: Callable[[], _Answer], robot: WaitingRobot | None
    ) -> None:
        self.input_ended = False  # as in a league, where nobody can answer a prompt
        self._file, self._function, self._robot = file, function, robot
        self._answer: Future[_Answer] = Future()
        self._thread = Thread(target=self._work, daemon=True)
        self._prompts: SimpleQueue[tuple[object, Future[str]]] = SimpleQueue()
        self._real_input = builtins.input
        self._pause = ExitStack()
        self._is_paused = False

    def finished(self) -> Future[_Answer]:
        """Make the call, and return what it returned or raised."""
        with redirect_stdout(sys.stderr), self._pause:  # its prints must not spoil --json
            builtins.input = self._input
            try:
                self._call_here() if is_debugged() else self._supervise()
            finally:
                builtins.input = self._real_input
                reclaim_terminal()
        return self._answer

    def _call_here(self) -> None:
        """Call with no time limit, in the thread that the debugger follows."""
        self._pause_robot()  # nothing tells when an IDE stops the program
        try:
            self._answer.set_result(self._function())
        except (Exception, SystemExit) as error:
            self._answer.set_exception(error)

    def _work(self) -> None:
        try:
            if _Call._tracer:
                sys.settrace(_Call._tracer)
            try:
                result = self._function()
            finally:
                _Call._tracer = debuggers_tracer()
                sys.settrace(None)
            self._answer.set_result(result)
        except BaseException as error:
            self._answer.set_exception(error)

    def _supervise(self) -> None:
        thought_s, before_s = 0.0, time.monotonic()
        self._thread.start()
        try:
            while wait([self._answer], 0.01).not_done:
                if not self._prompts.empty():
                    self._relay(*self._prompts.get())
                    if not self.input_ended:
                        thought_s, before_s = 0.0, time.monotonic()
                now_s = time.monotonic()
                thought_s, before_s = thought_s + min(now_s - before_s, LONGEST_WAIT_S), now_s
                if thought_s > HANG_S:
                    self._require_debugger()
                if thought_s > THINKING_S and self._robot and not self._is_paused:
                    self._robot.idle()
        finally:
            if not self._answer.done():  # or an endless loop would slow every later run of a bench
                target = ctypes.c_ulong(self._thread.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(SystemExit))
                if not self._prompts.empty():
                    self._prompts.get()[1].cancel()

    def _require_debugger(self) -> None:
        """Report a hang, unless the code stands in a debugger that has a prompt of its own."""
        frames = traceback.extract_stack(sys._current_frames().get(self._thread.ident or 0))
        if not _in_debugger(frames):
            where = _place(self._file, frames)
            raise BadCode(f"{where}: the planner hung: no answer for {HANG_S:.0f} s")

    def _input(self, prompt: object = "") -> str:
        if current_thread() is self._thread:
            self._prompts.put((prompt, line := Future[str]()))
            return line.result()
        is_called_here = self._thread.ident is None and not self._answer.done()
        return self._ask(prompt) if is_called_here else self._real_input(prompt)

    def _relay(self, prompt: object, line: Future[str]) -> None:
        try:
            line.set_result(self._ask(prompt))
        except (EOFError, OSError) as error:  # pytest's stand-in for a keyboard raises the second
            self.input_ended = True
            line.set_exception(error)
        finally:
            line.cancel()  # unless it is done

    def _ask(self, prompt: object) -> str:
        self._pause_robot()
        lend_terminal()
        # Python edits a line and keeps its history only if the prompt goes to standard output.
        at_terminal = sys.stdin is sys.__stdin__ and os.isatty(1)
        with redirect_stdout(sys.__stdout__ if at_terminal else sys.stderr):
            return self._real_input(prompt)

    def _pause_robot(self) -> None:
        if self._robot and not self._is_paused:
            self._is_paused = True
            self._pause.enter_context(self._robot.paused())


def require_methods(theirs: type[Planner], file: str) -> None:
    """Refuse a planner that lacks `toward_goal`, or that has misspelt it or `toward_home`."""
    codes = _own_methods(theirs)
    called = {name for code in codes.values() for name in code.co_names}
    unused = [name for name in codes if name not in {*called, *vars(Planner)}]
    # A planner needs no toward_home, so only a very near name is taken for it.
    for method, likeness in ("toward_goal", 0.6), ("toward_home", 0.9):
        if getattr(theirs, method) is not getattr(Planner, method):
            continue
        if near := get_close_matches(method, unused, 1, likeness):
            raise BadCode(
                f"{file}, line {codes[near[0]].co_firstlineno}: {theirs.__name__} has a method "
                f"{near[0]}, which Xagu never calls; name it {method}"
            )
        if method == "toward_goal":
            raise BadCode(
                f"{file}: {theirs.__name__} has no method toward_goal; write "
                "`def toward_goal(self, pose):`, indented inside the class"
            )


def file_of(theirs: type[Planner]) -> str:
    """Return the file in which a user wrote a planner, or its name if that is not known."""
    codes = _own_methods(theirs)
    code = codes.get("toward_goal") or next(reversed(codes.values()), None)
    return code.co_filename if code else theirs.__name__


def _own_methods(theirs: type[Planner]) -> dict[str, CodeType]:
    """Return the code of each method that the user wrote, with the inherited ones first."""
    classes = (kind for kind in reversed(theirs.__mro__) if kind not in Planner.__mro__)
    members = (member for kind in classes for member in vars(kind).items())
    return {name: value.__code__ for name, value in members if isinstance(value, FunctionType)}


def guarded(theirs: type[Planner], robot: WaitingRobot | None = None) -> type[Planner]:
    """Wrap a planner so that its answers are checked. A built-in planner is returned as it is."""
    if theirs in PLANNERS.values():
        return theirs
    file = file_of(theirs)

    class Guarded(Planner):
        def __init__(self, course: Course, known: Walls) -> None:
            super().__init__(course, known)
            self._moves = 0
            self._stack: Sequence[Cell] = ()
            self._its_map = known.copy()  # a copy, so that the planner cannot change the map
            self._planner = self._call(lambda: theirs(course, self._its_map), course.start)

        def toward_goal(self, pose: Pose) -> list[Cell]:
            return self._checked("toward_goal", pose, may_end=False)

        def toward_home(self, pose: Pose) -> list[Cell]:
            return self._checked("toward_home", pose, may_end=pose.cell == self.course.start.cell)

        @property
        def stack(self) -> Sequence[Cell]:
            return self._stack

        def _call(self, function: Callable[[], _Answer], pose: Pose) -> _Answer:
            try:
                return call_blaming(file, function, robot)
            except GaveUp as end:
                if end.outcome not in (Outcome.NO_PATH, Outcome.LOOPED):
                    raise BadCode(
                        f"{file}: GaveUp takes Outcome.NO_PATH or Outcome.LOOPED; a planner "
                        "arrives by returning a goal cell"
                    ) from end
                hope = shortest_route(self.known, pose, self.course.goal, through_unknown=True)
                doubted = "The planner gave up, but the map does not rule out a way to the goal."
                unproved = hope and end.outcome == Outcome.NO_PATH
                raise GaveUp(Outcome(end.outcome), doubted if unproved else None) from end

        def _checked(self, method: str, pose: Pose, *, may_end: bool) -> list[Cell]:
            def ask() -> tuple[Any, Any]:
                answer = getattr(self._planner, method)(pose)
                return _listed(answer, self.course), _listed(self._planner.stack, self.course)

            self._its_map.copy_from(self.known)
            answer, stack = self._call(ask, pose)
            cells = _cells(answer, f"{file}: {method} must return")
            self._stack = _cells(stack, f"{file}: stack must be")
            if not cells and not may_end:
                raise BadCode(f"{file}: the planner gave no cell to enter from {pose.cell}")
            for cell, following in zip([pose.cell, *cells], cells, strict=False):
                if following not in self.known.exits(cell):
                    raise BadCode(
                        f"{file}: no passage is known to be open from {cell} to {following}"
                    )
            self._moves += len(cells)
            if self._moves > most_moves(self.course):
                raise GaveUp(Outcome.LOOPED)
            return cells

    return Guarded


def _place(file: str, frames: traceback.StackSummary) -> str:
    lines = [frame.lineno for frame in frames if frame.filename == file]
    return f"{file}, line {lines[-1]}" if lines else file


def _in_debugger(frames: traceback.StackSummary) -> bool:
    return any(Path(frame.filename).name == "bdb.py" for frame in frames)  # pdb's base, and others'


def _listed(answer: Any, course: Course) -> Any:
    """Run a generator here, under guard, as it is the user's code too and may never end."""
    if isinstance(answer, Iterable) and not isinstance(answer, str | tuple | list):
        return list(islice(answer, most_moves(course) + 1))
    return answer


def _cells(answer: Any, demand: str) -> list[Cell]:
    try:
        return [Cell(*map(operator.index, cell)) for cell in answer]
    except TypeError:
        raise BadCode(
            f"{demand} a list of cells, such as [pose.cell.step(pose.heading)], not {answer!r:.60}"
        ) from None
