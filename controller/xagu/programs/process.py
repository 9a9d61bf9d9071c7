"""Runs a user's program as a child process, which sends commands and reads answers by line."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import IO

from xagu.errors import BadCode, Cause, RobotFault

POLL_S = 0.02
THINKING_S = 0.2  # the robot stops if a program takes longer than this over a command
_MAX_LINE_BYTES = 4096
_MAX_WAITING_LINES = 10_000


class ProgramFault(RobotFault):
    """The user's program ended the run, so there is no fault of the robot to diagnose."""

    def __init__(self, message: str) -> None:
        super().__init__(message, Cause.OTHER)


class Process:
    """A running program. Threads serve its pipes, so that it can never block the robot's link."""

    def __init__(
        self, words: Sequence[str], log: Callable[[str], None], variables: Mapping[str, str] = {}
    ) -> None:
        """Start a command, with more environment `variables`. `log` gets its standard error."""
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                words,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
                env={**os.environ, **variables},
            )
        except OSError as error:
            hint = f'; give the whole command, as "python {words[0]}"' * words[0].endswith(".py")
            raise BadCode(f"cannot start {words[0]}: {error.strerror}{hint}") from error
        self._commands: Queue[str | None] = Queue(_MAX_WAITING_LINES)
        self._answers: Queue[str] = Queue(_MAX_WAITING_LINES)
        self._logger = Thread(target=_read, args=(self._process.stderr, log), daemon=True)
        self._logger.start()
        Thread(target=self._listen, daemon=True).start()
        Thread(target=self._reply, daemon=True).start()

    def next_command(self, timeout_s: float) -> str | None:
        """Return the next command, "" if none came in time, or None after a normal exit."""
        try:
            command = self._commands.get(timeout=timeout_s)
        except Empty:
            return ""
        if command is None and (status := self._process.returncode):
            raise ProgramFault(f"the program died with exit status {status}")
        return command

    def answer(self, line: str) -> None:
        if not self._answers.full():
            self._answers.put(line)

    def close(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._logger.join(1)
        self.answer("")

    def _listen(self) -> None:
        assert self._process.stdout
        _read(self._process.stdout, self._commands.put)
        self._process.wait()
        self._commands.put(None)

    def _reply(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while line := self._answers.get():
                pipe.write(f"{line}\n".encode())
                pipe.flush()


def _read(pipe: IO[bytes], take: Callable[[str], None]) -> None:
    with pipe:
        while line := pipe.readline(_MAX_LINE_BYTES):
            take(line.decode(errors="replace").rstrip("\r\n"))
