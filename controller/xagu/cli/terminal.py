"""The terminal: output, single keys, questions and exit statuses. Users' text is never markup."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from xagu.errors import BadInput
from xagu.mission.debugging import holding_terminal, is_terminal_lent

BAD_INPUT = 2
FAULT = 3
INTERRUPTED = 130
PIPE_CLOSED = 141  # as a shell reports a program that SIGPIPE ended
STATUS = {"arrived": 0, "no_path": 1, "looped": 1, "fault": FAULT}  # by a run's outcome

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def guard_output(stream: io.TextIOWrapper, *, essential: bool) -> None:
    """Keep a full disk or a closed pipe from ending Xagu with status 1, which means "no path".

    The failure is caught at the lowest write, because rich and typer both exit with 1 if they see
    it. The stream's further output is dropped, and the command ends if the stream is `essential`.
    """
    raw: Any = getattr(stream.buffer, "raw", stream.buffer)
    write = raw.write

    def guarded_write(data: bytes) -> object:
        try:
            return write(data)
        except OSError as error:
            raw.write = len
            if not essential:
                return len(data)
            if error.errno == errno.EIO:  # the terminal has closed
                raise KeyboardInterrupt from error
            if error.errno in (errno.EPIPE, errno.EINVAL):  # the second is Windows's
                sys.exit(PIPE_CLOSED)
            raise BadInput(f"cannot write the output: {error.strerror}") from error

    raw.write = guarded_write


def printable(text: str) -> str:
    """Return text as one line, with every control character escaped."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def complain(message: str) -> None:
    """Print an error as one line."""
    err.print(Text.assemble(("xagu: ", "bold red"), printable(message)))


def print_json(value: dict[str, Any]) -> None:
    """Print one line of JSON at once."""
    print(json.dumps(value), flush=True)


def print_picture(picture: Text) -> None:
    """Print a drawing of a maze, in colour if the output is a terminal."""
    if out.is_terminal:
        for line in picture.split():
            out.print(line)
    else:
        print(picture.plain)


def table_of(rows: Sequence[Sequence[str]], caption: str | None = None) -> Table:
    """Return a table with no borders. The first row is its heading."""
    table = Table(*rows[0], box=None, pad_edge=False, caption=caption)
    for row in rows[1:]:
        table.add_row(*map(printable, row))
    return table


def say(message: str, *, beside_json: bool) -> None:
    """Print a message. With --json it goes to standard error, to keep the JSON clean."""
    (err if beside_json else out).print(message)


def log(line: str) -> None:
    """Print a line from a user's program."""
    err.print(printable(line))


def _has_keyboard() -> bool:
    """IDLE's and Thonny's input claims to be a terminal, but has none behind it."""
    try:
        return os.isatty(sys.stdin.fileno())
    except (OSError, ValueError, AttributeError):
        return False


if sys.platform == "win32":
    import msvcrt

    def at_terminal() -> bool:
        """Whether someone at a terminal can answer a question."""
        return _has_keyboard()

    @contextmanager
    def _typed_keys() -> Iterator[Callable[[], str]]:
        yield lambda: msvcrt.getwch() if msvcrt.kbhit() else ""

else:
    import select
    import termios
    import tty

    def at_terminal() -> bool:
        """False for a background job, which would be suspended for touching the keyboard."""
        try:
            return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
        except (OSError, AttributeError):
            return _has_keyboard()

    @contextmanager
    def _typed_keys() -> Iterator[Callable[[], str]]:
        stdin = sys.stdin.fileno()
        before = termios.tcgetattr(stdin)
        tty.setcbreak(stdin)

        def typed() -> str:
            if not select.select([stdin], [], [], 0)[0]:
                return ""
            with suppress(OSError):
                if data := os.read(stdin, 64):
                    return data.decode(errors="ignore")
            raise KeyboardInterrupt  # the terminal has closed, so nobody can stop the robot

        try:
            yield typed
        finally:
            with suppress(termios.error):
                termios.tcsetattr(stdin, termios.TCSAFLUSH, before)


@contextmanager
def keys() -> Iterator[Callable[[], str]]:
    """Yield a function that returns the keys typed so far, without waiting. Space interrupts."""
    if not at_terminal():
        yield lambda: ""
        return
    with holding_terminal(_typed_keys) as typed:

        def take() -> str:
            text = "" if is_terminal_lent() else typed()
            if " " in text:
                raise KeyboardInterrupt
            return text

        yield take


def agrees(question: str, *, default: bool = True) -> bool:
    """Ask a question that is answered yes or no. The end of input means no."""
    err.print(f"{question} [{'Y/n' if default else 'y/N'}] ", end="")
    answer = sys.stdin.readline()
    return bool(answer) and (
        answer.strip().lower() in ("y", "yes") or (default and not answer.strip())
    )


def wait_for_go(instruction: str) -> None:
    """Give an instruction, and wait for the user's consent before the robot moves."""
    if not agrees(f"{instruction} Space stops the robot. Ready?"):
        raise KeyboardInterrupt
