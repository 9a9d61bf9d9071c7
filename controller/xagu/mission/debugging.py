"""Lets a user debug their code during a run: detects a debugger, and frees the terminal for it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, TypeVar

_Held = TypeVar("_Held")
_holders: list[tuple[ExitStack, Callable[[], AbstractContextManager[Any]]]] = []


@contextmanager
def holding_terminal(hold: Callable[[], AbstractContextManager[_Held]]) -> Iterator[_Held]:
    """Enter `hold()`, which takes the keyboard or the screen. `terminal_lent` interrupts it."""
    with ExitStack() as held:
        _holders.append((held, hold))
        try:
            yield held.enter_context(hold())
        finally:
            _holders.remove((held, hold))


@contextmanager
def terminal_lent() -> Iterator[None]:
    """Give the keyboard and the screen to a user's prompt, and take them back afterwards."""
    for held, _ in reversed(_holders):
        held.close()
    try:
        yield
    finally:
        for held, hold in _holders:
            held.enter_context(hold())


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
