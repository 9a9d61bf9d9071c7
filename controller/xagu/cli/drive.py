"""`xagu drive`: moving a robot a cell at a time by keys."""

import re
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Annotated

import typer
from rich.live import Live

from xagu.cli import options as opt
from xagu.cli.target import PANEL, takes, target_options
from xagu.cli.terminal import at_terminal, keys, out, printable, wait_for_go
from xagu.device.device import Device
from xagu.localisation.start import prepare
from xagu.maze.geometry import Turn
from xagu.protocol.messages import Mode
from xagu.session.target import Target
from xagu.session.workbench import BENCH_MAZE
from xagu.views.live import dashboard

KEYS = "w or up: a cell ahead   a, d or left, right: turn   s or down: turn about   q: quit"
MOVES = {
    "w": (Turn.NONE, 1),
    "a": (Turn.LEFT, 0),
    "d": (Turn.RIGHT, 0),
    "s": (Turn.ABOUT, 0),
}
ARROWS = {"A": "w", "B": "s", "C": "d", "D": "a", "H": "w", "P": "s", "M": "d", "K": "a"}
MAX_PIPED_KEYS = 10_000


@takes(target_options)
def drive(
    target: Target,
    robot: opt.Robot = None,
    yes: opt.Yes = False,
    maze: Annotated[
        str, typer.Option(metavar="MAZE", help="The simulated maze.", rich_help_panel=PANEL)
    ] = BENCH_MAZE,
) -> None:
    """Prepare the robot in its start cell, and then obey typed or piped keys."""
    profile, by_hand = target.robot(robot), at_terminal()
    piped = "" if by_hand else sys.stdin.read(MAX_PIPED_KEYS) + "q"
    target.require_chosen()
    with target.connect(profile, opt.load_maze(maze)) as device:
        if by_hand and target.port and not yes:
            wait_for_go(
                f"Put {printable(profile.name)} in the start cell, with its tail on the wall "
                "behind or in line with the entrance."
            )
            device.link.wake()
        with keys() as typed:
            device.listener = lambda traffic: typed()
            prepare(device, lambda: out.print("The robot first learns its motors, in this cell."))
            device.listener = lambda traffic: None
            if by_hand:
                out.print(KEYS, style="dim")
            _steer(device, piped, typed, paced=by_hand and not target.port)


def _steer(device: Device, piped: str, typed: Callable[[], str], *, paced: bool) -> None:
    number, waiting, blocked = device.send_leg(Turn.NONE, 0), deque(piped.lower()), False
    offset_s = time.monotonic() - device.now_s
    with Live(console=out, auto_refresh=False) as live:
        while True:
            device.poll()
            if paced:
                time.sleep(max(0.0, device.now_s + offset_s - time.monotonic()))
            if text := typed():
                # A key that is held down must not queue up a journey.
                text = re.sub("(?:\x1b[\\[O]|\xe0)([A-DHKMP])", lambda m: ARROWS[m[1]], text)
                waiting = deque(text.lower()[-1:])
            live.update(dashboard(device, blocked=blocked), refresh=True)
            if not device.has_finished(number):
                continue
            if device.state.mode is Mode.BLOCKED:
                blocked = True
                device.resume()
            elif waiting and (key := waiting.popleft()) in (*MOVES, "q"):
                if key == "q":
                    return
                number, blocked = device.send_leg(*MOVES[key]), False
