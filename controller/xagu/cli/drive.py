import re
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Annotated

import typer
from rich.live import Live

from xagu.cli import options as opt
from xagu.cli import simulators as sims
from xagu.cli.keyboard import at_terminal, keys, wait_for_go
from xagu.cli.terminal import out
from xagu.cli.workbench import BENCH_MAZE, Choice, connected
from xagu.link.session import Link
from xagu.protocol.messages import Leg, LegTurn, Mode, Readings, Resume, State
from xagu.protocol.settings import arming_commands
from xagu.robot.profile import Profile
from xagu.robot.settings import settings_for
from xagu.views.dashboard import dashboard

KEYS = "w or up: a cell ahead   a, d or left, right: turn   s or down: turn about   q: quit"
MOVES = {
    "w": (LegTurn.NONE, 1),
    "a": (LegTurn.LEFT, 0),
    "d": (LegTurn.RIGHT, 0),
    "s": (LegTurn.ABOUT, 0),
}
ARROWS = {"A": "w", "B": "s", "C": "d", "D": "a", "H": "w", "P": "s", "M": "d", "K": "a"}
MAX_PIPED_KEYS = 10_000


def drive(
    port: opt.PortName = None,
    robot: opt.Robot = None,
    baud: opt.Baud = None,
    yes: opt.Yes = False,
    sim: sims.SimOption = None,
    maze: Annotated[
        str, typer.Option(metavar="MAZE", help="The simulated maze.", rich_help_panel=sims.PANEL)
    ] = BENCH_MAZE,
    world: sims.WorldOption = sims.WorldName.NOMINAL,
    seed: opt.Seed = 0,
) -> None:
    """Move and turn by keys, and watch the sensors. Keys may be piped in too."""
    profile = opt.load_robot(robot)
    with connected(Choice(port, sim, baud, world, seed), profile, maze) as link:
        if not at_terminal():
            _steer(link, profile, sys.stdin.read(MAX_PIPED_KEYS) + "q", None, paced=False)
            return
        if port and not yes:
            wait_for_go("Put the robot in a cell, with its tail on a wall.")
        out.print(KEYS, style="dim")
        with keys() as typed:
            _steer(link, profile, "", typed, paced=port is None)


def _steer(
    link: Link, profile: Profile, piped: str, typed: Callable[[], str] | None, *, paced: bool
) -> None:
    for command in arming_commands(settings_for(profile)):
        link.send(command)
    number = link.send(Leg(LegTurn.NONE, 0, profile.motion.search_mm_s))
    waiting, blocked = deque(piped.lower()), False
    state = readings = None
    offset_s = time.monotonic() - link.port.now()
    with Live(console=out, auto_refresh=False) as live:
        while True:
            for report in link.poll():
                state = report if isinstance(report, State) else state
                readings = report if isinstance(report, Readings) else readings
            if paced:
                time.sleep(max(0.0, link.port.now() + offset_s - time.monotonic()))
            if typed and (text := typed()):
                # A key that is held down must not queue up a journey.
                text = re.sub("(?:\x1b[\\[O]|\xe0)([A-DHKMP])", lambda m: ARROWS[m[1]], text)
                waiting = deque(text.lower()[-1:])
            if state is None:
                continue
            live.update(dashboard(profile, state, readings, blocked=blocked), refresh=True)
            if not link.all_accepted or state.finished != number:
                continue
            if state.mode is Mode.BLOCKED:
                blocked = True
                link.send(Resume())
            elif waiting and (key := waiting.popleft()) in (*MOVES, "q"):
                if key == "q":
                    return
                number, blocked = link.send(Leg(*MOVES[key], profile.motion.search_mm_s)), False
