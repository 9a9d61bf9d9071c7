"""The one place where the host meets the simulators."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from xagu.cli.terminal import err
from xagu.firmware.toolchain import build_hex
from xagu.maze.model import Maze
from xagu.robot.profile import Profile
from xagu_sim import serving
from xagu_sim.avr.board import AvrBoard
from xagu_sim.avr.chip import require_emulator
from xagu_sim.board import Board
from xagu_sim.ideal.board import IdealBoard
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


SimOption = Annotated[Sim | None, typer.Option(help="The simulator. Default: ideal.")]
WorldOption = Annotated[
    WorldName | None, typer.Option(help="How true to plan all is built. Default: nominal.")
]


@dataclass(frozen=True)
class Simulation:
    profile: Profile
    sim: Sim = Sim.IDEAL
    baud: int = 115200
    latency_ms: int = 0
    seed: int = 0
    world: WorldName = WorldName.NOMINAL
    image: Path | None = None  # for the emulator, instead of this release's

    def open(self, maze: Maze) -> SimulatedPort:
        return SimulatedPort(self._board(maze), self.baud, self.latency_ms / 1000)

    def _board(self, maze: Maze) -> Board:
        if self.sim is Sim.IDEAL:
            return IdealBoard(maze)
        world = World(maze, self.profile, WORLDS[self.world], self.seed)
        if self.sim is Sim.PHYSICS:
            return NativeBoard(world, self.baud)
        require_emulator()
        return AvrBoard(world, self.image or build_hex(self.baud), self.seed)

    def serve(self, maze: Maze, tcp_port: int | None) -> NoReturn:
        port = self.open(maze)
        outlet = serving.PtyOutlet() if tcp_port is None else serving.TcpOutlet(tcp_port)
        print(outlet.name, flush=True)
        err.print("A simulated robot waits on that port, for `xagu run --port`. Ctrl-C ends it.")
        serving.serve(port, outlet)
