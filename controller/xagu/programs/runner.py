"""Runs a learner's program, in the process that Xagu starts for it.

Each command goes to Xagu as a line of JSON: its name, its argument, and the program's lines that
ran since the last command. This module must start quickly, so it imports little.
"""

import builtins
import io
import json
import os
import random
import sys
from collections import Counter, deque
from collections.abc import Iterable
from importlib.machinery import FileFinder, SourceFileLoader
from itertools import islice
from pathlib import Path
from time import monotonic
from traceback import walk_stack, walk_tb
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn, TextIO

from xagu import karel
from xagu.programs import mistakes
from xagu.programs.loops import LoopDetector

# What Karel and Reeborg programs import their commands from.
ROBOT_MODULES = ("stanfordkarel", "karel", "karel.stanfordkarel", "reeborg_en")
LINES_KEPT = 20  # of those that ran between two commands
# A reply costs more than a simulated move, so the runner answers what it can by itself.
UNANSWERED = ("lines", "turn", "color", "text", "print")
MOST_UNSENT, UNSENT_S = 80, 0.05  # how many lines wait meanwhile, and for how long
PRINT_CHARACTERS = 250  # in one command, so that it fits in one read of the pipe
# With no move between them, this many are taken for an endless loop.
MOST = {"turn": 120, "print": 2000, "command": 10_000, "line": 5_000_000}
LINES_PER_REPORT = 1_000_000  # so that a busy program on a slow computer is not taken for silent
SAMPLED_LINES = range(10_000, 300_000, 10_000)  # with no move; a short loop shows in their states
USUAL_COMMANDS = 4  # between moves; a state costs more to record than a command
DEEPEST_RECORDED = 50  # calls; a deeper stack takes long to record
DEEPEST = 20_000  # calls, so that a recursive search can cross a large maze
_WAYS, _QUARTERS = ("north", "east", "south", "west"), {"right": 1, "about": 2, "left": 3}

NEVER_MOVES = "This loop never ends, and the robot never moves in it. Check that it reaches move()."
STAYS = (
    "Xagu stopped this loop after {most:,} {kind}s, as the robot never moves in it. Check that it "
    "reaches move()."
)
NO_INPUT = "Nobody can answer input() here. Remove it, or use `xagu run` in a terminal."
CIRCLES = (
    "The robot is going in circles: it has come back to ({x},{y}) after {lap} moves, and the "
    "program would repeat them for ever."
)


class Runner(io.TextIOBase):
    """Traces a program and relays its commands. It also stands for its input and output."""

    _pose: karel.Reply  # with no answer
    _send_by_s: float

    def __init__(self, file: str, source: str, pipes: tuple[TextIO, TextIO]) -> None:
        self._file, self._tree = file, mistakes.parse(source)
        self._replies, self._commands = pipes
        self._uncalled = mistakes.uncalled_functions(self._tree)
        self._main = sys.modules["__main__"] = ModuleType("__main__")
        self._loops = LoopDetector(self._tree, [karel.__name__, *_provide_commands(file)])
        self._lines: deque[int] = deque(maxlen=LINES_KEPT)
        self._unsent: list[int] = []  # the lines before those
        self._walls: dict[str, bool] = {}  # those that the robot need not turn to read
        self._moves = self._lines_run = self._last_line = 0
        self._since_move: Counter[str] = Counter()
        self._unprinted = ""

    def run(self) -> NoReturn:
        """Run the program as the main module, and tell Xagu how it ended."""
        main = self._main
        main.__file__, sys.argv = self._file, [self._file]
        unused = mistakes.unused_functions(self._tree)
        self._receive()  # once the robot is ready
        try:
            self._watch()
            exec(compile(self._tree, self._file, "exec"), vars(main))
            if "main" in unused and not self._moves:  # as Karel's own editor does
                unused.remove("main")
                main.main()
        except SystemExit:
            pass
        except BaseException as error:
            if type(error).__name__ == "BdbQuit":  # by name, as `bdb` is slow to import
                self._end("quit", "", ())
            stack = [*walk_tb(error.__traceback__)][::-1]
            words = mistakes.explain(error, {*vars(main), *stack[0][0].f_locals})
            self._end("mistake", words, stack)
        is_idle = unused and not self._moves
        hint = f"It defines {unused[-1]}(), but never calls it." if is_idle else ""
        self._end("end", hint, ())

    def ask(self, command: str, argument: str = "") -> karel.Reply:
        """Have Xagu carry out a command, and end a program that is in an endless loop."""
        if command == "end":
            self._end(command, argument, walk_stack(sys._getframe()))
        self._watch()
        reply = self._send(command, argument)
        self._since_move[command] += 1
        self._since_move["command"] += 1
        if has_moved := command == "move" and reply.answer:
            self._moves += 1
        if has_moved or command == "input":
            self._lines_run = 0
            self._since_move.clear()
        lap = None
        if has_moved or (self._since_move["command"] > USUAL_COMMANDS and command != "print"):
            lap = self._lap(command, argument, reply)
        if lap:
            words = CIRCLES.format(x=reply.x, y=reply.y, lap=lap)
            self._end("looped", words, walk_stack(sys._getframe()))
        if lap == 0:
            self._end("looped", NEVER_MOVES, walk_stack(sys._getframe()))
        for kind, most in MOST.items():
            if self._since_move[kind] > most:
                self._end("looped", STAYS.format(most=most, kind=kind), walk_stack(sys._getframe()))
        return reply

    def _lap(self, command: str, argument: str, reply: karel.Reply) -> int | None:
        if self._loops.hides_state:
            return None
        frames = [frame for frame, _ in islice(walk_stack(sys._getframe()), DEEPEST_RECORDED)]
        if len(frames) == DEEPEST_RECORDED:
            return None
        own = [frame for frame in frames if frame.f_code.co_filename == self._file]
        # One function of `karel` may send the same command twice.
        within = [frame.f_lasti for frame in frames if frame.f_globals is vars(karel)]
        world = command, argument, within, reply, karel.colours, karel.beepers, karel.built_walls
        return self._loops.lap(own, world, self._moves)

    def _send(self, command: str, argument: str) -> karel.Reply:
        """Send a command with the lines before it. Wait for Xagu only if the answer is unknown."""
        self._unsent += self._lines
        self._last_line = self._lines[-1] if self._lines else self._last_line
        self._lines.clear()
        is_known = command == "where" or (command == "wall" and argument in self._walls)
        if not is_known or len(self._unsent) > MOST_UNSENT or monotonic() > self._send_by_s:
            sent = ["lines", ""] if is_known else [command, argument]
            self._commands.write(json.dumps([*sent, self._unsent]) + "\n")
            self._commands.flush()
            self._unsent.clear()
            self._send_by_s = monotonic() + UNSENT_S
        if is_known:
            return self._pose._replace(answer=self._walls.get(argument))
        if command == "turn":  # after which the robot reads its walls again
            facing = (_WAYS.index(self._pose.facing) + _QUARTERS[argument]) % len(_WAYS)
            self._pose, self._walls = self._pose._replace(facing=_WAYS[facing]), {}
        return self._pose if command in UNANSWERED else self._receive()

    def _receive(self) -> karel.Reply:
        if not (line := self._replies.readline()):
            os._exit(0)  # Xagu has gone
        answer, pose, self._walls = json.loads(line)
        self._pose, self._send_by_s = karel.Reply(None, *pose), monotonic() + UNSENT_S
        return karel.Reply(answer, *pose)

    def _end(self, how: str, words: str, stack: Iterable[tuple[FrameType, int]]) -> NoReturn:
        """Report the end, at the innermost of the program's lines. No `except` can stop this."""
        sys.settrace(None)
        self._mark(stack)
        if self._unprinted:
            self._send("print", self._unprinted)
        self._send(how, words[:PRINT_CHARACTERS])
        os._exit(0)

    # Tracing

    def _mark(self, stack: Iterable[tuple[FrameType, int]]) -> None:
        """Make the innermost of the program's lines the current one."""
        lines = (line for frame, line in stack if frame.f_code.co_filename == self._file)
        if (line := next(lines, None)) and line != [self._last_line, *self._lines][-1]:
            self._lines.append(line)

    def _watch(self) -> None:
        """Trace the program, unless a debugger does. One that has let go leaves no tracer."""
        if sys.gettrace() is None:
            sys.settrace(self._on_call)
            for frame, _ in walk_stack(sys._getframe()):
                frame.f_trace = self._on_call(frame, "call", None)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if code.co_name in mistakes.DRIVING and (words := mistakes.explain_stub(code)):
            self._end("mistake", words, walk_stack(frame.f_back))
        return self._on_line if code.co_filename == self._file else None

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            self._lines.append(line := frame.f_lineno or 1)  # an empty file runs a line 0
            self._lines_run += 1
            if line in self._uncalled:
                self._end("mistake", self._uncalled[line], ())
            if self._lines_run in SAMPLED_LINES and self._lap("", "", self._pose) == 0:
                self._end("looped", NEVER_MOVES, ())
            if self._lines_run % LINES_PER_REPORT == 0:
                if self._lines_run >= MOST["line"]:
                    self._end("looped", STAYS.format(most=MOST["line"], kind="line"), ())
                self._send("lines", "")
        return self._on_line

    # The program's input and output

    def write(self, text: str) -> int:
        """Send each whole line that the program prints."""
        *lines, rest = (self._unprinted + text).split("\n")
        self._unprinted = rest if len(rest) < PRINT_CHARACTERS else ""
        for line in lines if self._unprinted == rest else [*lines, rest]:
            for at in range(0, len(line) or 1, PRINT_CHARACTERS):
                self.ask("print", line[at : at + PRINT_CHARACTERS])
        return len(text)

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        """Ask the user for a line, as `input()` and the debugger do."""
        prompt, self._unprinted = self._unprinted, ""
        self._mark(walk_stack(sys._getframe()))  # as a debugger's lines are not traced
        if (line := self.ask("input", prompt).answer) is None:
            raise karel.Mistake(NO_INPUT)
        return str(line)


class _Loader(SourceFileLoader):
    """Reads the modules beside a program as the program is read, so they too may use `repeat`."""

    def get_code(self, fullname: str) -> CodeType:
        tree = mistakes.parse(self.get_source(fullname) or "", self.path)
        return compile(tree, self.path, "exec")


def _provide_commands(file: str) -> list[str]:
    """Make the robot's commands built-in, and return the modules that now stand for them."""
    commands = {name: getattr(karel, name) for name in karel.__all__}
    vars(builtins).update(commands)
    sys.path.append(str(folder := Path(file).resolve().parent))
    sys.path_importer_cache[str(folder)] = FileFinder(str(folder), (_Loader, [".py"]))
    modules = dict.fromkeys(ROBOT_MODULES, karel)
    if not (folder / "library.py").exists():
        # A saved library is a part of the program. Without one, the robot's commands stand in.
        modules["library"] = sys.modules["__main__"]
        vars(modules["library"]).update(commands)
    sys.modules.update(modules)
    return [*modules]


def main() -> NoReturn:
    """Take the pipes to Xagu for this module's own use, and run the program that Xagu sends."""
    pipes = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    file, source, seed, can_debug = json.loads(pipes[0].readline())
    random.seed(seed)
    sys.setrecursionlimit(DEEPEST)
    if not can_debug:
        sys.breakpointhook = lambda *arguments, **options: None
    runner = sys.stdin = sys.stdout = sys.stderr = Runner(file, source, pipes)
    karel.ask = runner.ask
    is_debugged = sys.gettrace() is not None or "pydevd" in sys.modules
    print(json.dumps(is_debugged), file=pipes[1], flush=True)
    runner.run()
