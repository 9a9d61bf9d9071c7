from typing import Annotated

import typer

from xagu.cli import options as opt
from xagu.cli.simulators import Sim, SimOption, Simulation, WorldOption


def serve(
    maze: opt.MazeName,
    sim: SimOption = None,
    robot: opt.Robot = opt.DEFAULT_ROBOT,
    tcp: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="PORT", help="Use loopback TCP; 0 picks a port."),
    ] = None,
    baud: opt.Baud = None,
    cell_mm: opt.CellSize = None,
    start: opt.Start = None,
    world: WorldOption = None,
    seed: opt.Seed = 0,
    latency: opt.Latency = 0,
) -> None:
    """Put a simulated robot on a pseudo-terminal, in real time, and print the port's name."""
    profile = opt.load_robot(robot, cell_mm)
    simulation = Simulation(profile, sim or Sim.IDEAL, baud or profile.baud, latency, seed)
    simulation.serve(opt.load_maze(maze, start, None), tcp)
