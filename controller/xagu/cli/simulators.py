"""The one place where the host meets the simulators."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Annotated, NoReturn

import typer

from xagu.cli.terminal import err
from xagu.firmware.toolchain import build_hex
from xagu.link.port import Port
from xagu.maze.model import Maze
from xagu.robot.profile import Profile
from xagu_sim import serving
from xagu_sim.avr.board import AvrBoard
from xagu_sim.avr.chip import require_emulator
from xagu_sim.board import Board, PhysicalBoard
from xagu_sim.faults import NAMES, plan_faults
from xagu_sim.hands import SimulatedHands
from xagu_sim.ideal.board import IdealBoard
from xagu_sim.miswiring import miswired as miswired
from xagu_sim.native.board import NativeBoard
from xagu_sim.port import SimulatedPort
from xagu_sim.world.errors import WORLDS
from xagu_sim.world.world import World


class Sim(StrEnum):
    IDEAL = "ideal"
    PHYSICS = "physics"
    AVR = "avr"


class WorldName(StrEnum):
    NOMINAL = "nominal"
    CARDBOARD = "cardboard"


PANEL = "Simulators"
SimOption = Annotated[Sim | None, typer.Option(help="Default: ideal.", rich_help_panel=PANEL)]
WorldOption = Annotated[
    WorldName,
    typer.Option(help="How true to plan all is built, for physics and avr.", rich_help_panel=PANEL),
]
Latency = Annotated[
    int,
    typer.Option(
        min=0, max=2000, metavar="MS", help="The link's round trip.", rich_help_panel=PANEL
    ),
]
FaultOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME[=N][@S]", help=f"Inject a fault: {', '.join(NAMES)}.", rich_help_panel=PANEL
    ),
]
BuiltAs = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|FILE",
        help="The robot as it really is, if that differs from --robot.",
        rich_help_panel=PANEL,
    ),
]
Miswire = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A wiring mistake; ? lists them.", rich_help_panel=PANEL),
]


def hands_for(port: Port, wait: Callable[[float], object]) -> SimulatedHands | None:
    """A simulated robot comes with a simulated person."""
    if isinstance(port, SimulatedPort) and isinstance(port.board, PhysicalBoard):
        return SimulatedHands(port.board.world, wait)
    return None


@dataclass(frozen=True)
class Simulation:
    build: Profile
    sim: Sim = Sim.IDEAL
    baud: int = 115200
    latency_ms: int = 0
    seed: int = 0
    world: WorldName = WorldName.NOMINAL
    faults: tuple[str, ...] = ()
    image: Path | None = None  # for the emulator, instead of this release's

    def open(self, maze: Maze) -> SimulatedPort:
        # A search enters about as many cells as the maze has.
        search_s = len(maze.size.cells()) * self.build.maze.cell_mm / self.build.motion.search_mm_s
        faults = plan_faults(
            self.faults, Random(f"faults {self.seed}"), within_s=1 + 1.5 * search_s
        )
        return SimulatedPort(
            self._board(maze), self.baud, self.latency_ms / 1000, faults, self.seed
        )

    def serve(self, maze: Maze, tcp_port: int | None) -> NoReturn:
        port = self.open(maze)
        outlet = serving.PtyOutlet() if tcp_port is None else serving.TcpOutlet(tcp_port)
        print(outlet.name, flush=True)
        err.print("A simulated robot waits on that port, for `xagu run --port`. Ctrl-C ends it.")
        serving.serve(port, outlet)

    def _board(self, maze: Maze) -> Board:
        if self.sim is Sim.IDEAL:
            return IdealBoard(maze)
        world = World(maze, self.build, WORLDS[self.world], self.seed)
        if self.sim is Sim.PHYSICS:
            return NativeBoard(world, self.baud)
        require_emulator()
        return AvrBoard(world, self.image or build_hex(self.baud), self.seed)
