"""What `check`, `calibrate` and `drive` share: one robot, on a port or simulated."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from xagu.cli import options as opt
from xagu.cli import simulators as sims
from xagu.cli.driving import connect
from xagu.cli.terminal import printable
from xagu.errors import BadInput
from xagu.link.discovery import open_port
from xagu.link.port import Port
from xagu.link.session import Link
from xagu.maze.formats import load
from xagu.robot.editing import save_changes
from xagu.robot.loading import BUNDLED
from xagu.robot.profile import Changes, Profile

BENCH_MAZE = "tabletop"


class Choice(NamedTuple):
    """The options that say which robot is meant."""

    port: str | None
    sim: sims.Sim | None
    baud: int | None
    world: sims.WorldName = sims.WorldName.NOMINAL
    seed: int = 0
    built_as: str | None = None
    miswire: str | None = None

    def require_pins(self) -> None:
        if self.sim is sims.Sim.IDEAL:
            raise BadInput("the ideal simulator has no motors or sensors; use --sim physics")


@contextmanager
def connected(choice: Choice, profile: Profile, maze: str = BENCH_MAZE) -> Iterator[Link]:
    """Leaving it stops the motors."""
    if (choice.port is None) == (choice.sim is None):
        raise BadInput("give --port PORT for a robot, or --sim physics to rehearse")
    baud = choice.baud or profile.baud
    port: Port
    if choice.sim:
        build = opt.load_build(choice.built_as, profile)
        build = sims.miswired(build, choice.miswire) if choice.miswire else build
        port = sims.Simulation(build, choice.sim, baud, seed=choice.seed, world=choice.world).open(
            load(maze)
        )
    elif choice.built_as or choice.miswire:
        raise BadInput("--port drives a robot, so it cannot go with a simulator's options")
    else:
        port = open_port(choice.port or "", baud)
    with closing(port), closing(connect(port, baud, secrets.randbits(16))) as link:
        yield link


def own_file(robot: str | None) -> Path | None:
    return None if robot is None or robot in BUNDLED else Path(robot)


def save(robot: str | None, changes: Changes) -> str:
    """Returns what to tell the user."""
    if path := own_file(robot):
        return printable(f"Saved to {path}. The old profile is {save_changes(path, changes)}.")
    return (
        "Nothing was saved, because this robot is a bundled one. Make your own with "
        f"`xagu init robot.toml --robot {robot or opt.DEFAULT_ROBOT}`, and use --robot robot.toml."
    )
