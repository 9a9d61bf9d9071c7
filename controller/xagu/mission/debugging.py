"""Lets a user debug their code during a run: detects a debugger, and frees the terminal for it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, TypeVar

_Held = TypeVar("_Held")
_Holder = tuple[ExitStack, Callable[[], AbstractContextManager[Any]]]
_holding: list[_Holder] = []
_lending: list[_Holder] = []


@contextmanager
def holding_terminal(hold: Callable[[], AbstractContextManager[_Held]]) -> Iterator[_Held]:
    """Enter `hold()`, which takes the keyboard or the screen, but leave it while those are lent."""
    with ExitStack() as held:
        _holding.append(holder := (held, hold))
        try:
            yield held.enter_context(hold())
        finally:
            (_lending if holder in _lending else _holding).remove(holder)


def lend_terminal() -> None:
    """Give the keyboard and the screen to a user's prompt, until `reclaim_terminal`."""
    while _holding:
        _lending.append(_holding.pop())
        _lending[-1][0].close()


def reclaim_terminal() -> None:
    """Take the keyboard and the screen back, if they are lent."""
    while _lending:
        held, hold = holder = _lending.pop()
        _holding.append(holder)
        held.enter_context(hold())


def is_terminal_lent() -> bool:
    """Return whether the keyboard and the screen belong to a user's prompt."""
    return bool(_lending)


def read_line(prompt: str) -> str | None:
    """Read a line for a program's `input()` or its debugger. Return None at the end of input."""
    try:
        return input(prompt) + "\n"
    except (EOFError, OSError):  # pytest's stand-in for a keyboard raises the second
        return None


def debuggers_tracer() -> Any:
    """Return this thread's trace function, unless it only measures coverage."""
    tracer = sys.gettrace()
    owner = type(getattr(tracer, "__self__", tracer))
    return None if owner.__module__.startswith("coverage") else tracer


def is_debugged() -> bool:
    """Return whether a debugger, such as an IDE's, may stop this thread at any line."""
    if sys.version_info >= (3, 12) and sys.monitoring.get_tool(sys.monitoring.DEBUGGER_ID):
        return True
    return debuggers_tracer() is not None
