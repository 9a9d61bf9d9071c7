"""Showing a run in a terminal, and slowing a simulated one down to be seen."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.live import Live

from xagu.cli.terminal import out
from xagu.mission.events import Event, Listener
from xagu.views.live import RunView

FRAME_S = 1 / 15


@contextmanager
def watch(view: RunView, pace: float | None) -> Iterator[Listener]:
    """`pace` is robot seconds for each second of ours, or None if the robot keeps its own time."""
    with Live(view, console=out, auto_refresh=False) as live:
        began_s = drawn_s = time.monotonic()

        def listen(seconds: float, event: Event) -> None:
            nonlocal drawn_s
            if pace:
                time.sleep(max(0.0, began_s + seconds / pace - time.monotonic()))
            view(seconds, event)
            if time.monotonic() > drawn_s + FRAME_S:
                live.refresh()
                drawn_s = time.monotonic()

        yield listen
