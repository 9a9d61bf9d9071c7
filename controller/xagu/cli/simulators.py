"""The one place where the host meets the simulators."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, NoReturn

import typer

from xagu.cli.terminal import err
from xagu.maze.model import Maze
from xagu.robot.profile import Profile
from xagu_sim import serving
from xagu_sim.ideal.board import IdealBoard
from xagu_sim.port import SimulatedPort


class Sim(StrEnum):
    IDEAL = "ideal"


SimOption = Annotated[Sim | None, typer.Option(help="The simulator. Default: ideal.")]


@dataclass(frozen=True)
class Simulation:
    profile: Profile
    sim: Sim = Sim.IDEAL
    baud: int = 115200
    latency_ms: int = 0
    seed: int = 0

    def open(self, maze: Maze) -> SimulatedPort:
        return SimulatedPort(IdealBoard(maze), self.baud, self.latency_ms / 1000)

    def serve(self, maze: Maze, tcp_port: int | None) -> NoReturn:
        port = self.open(maze)
        outlet = serving.PtyOutlet() if tcp_port is None else serving.TcpOutlet(tcp_port)
        print(outlet.name, flush=True)
        err.print("A simulated robot waits on that port, for `xagu run --port`. Ctrl-C ends it.")
        serving.serve(port, outlet)
