"""The groups of options that describe a robot and a run, declared once for every command."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from xagu.cli import options as opt
from xagu.maze.geometry import parse_size
from xagu.session.request import RunRequest
from xagu.session.simulation import NAMES, RADIOS, Sim, WorldName
from xagu.session.target import Target

PANEL = "Simulators"
Command = Callable[..., Any]


def _option(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel=PANEL, **settings)


Pace = Annotated[
    float | None, _option(min=0.1, metavar="N", help="Run the simulator at N times real time.")
]


def target_options(
    port: opt.PortName = None,
    baud: opt.Baud = None,
    seed: opt.Seed = 0,
    sim: Annotated[
        Sim | None,
        _option(
            help="ideal never errs, and is `run`'s default. physics is the real firmware in a "
            "simulated world, and needs a compiler. avr also emulates the chip."
        ),
    ] = None,
    world: Annotated[
        WorldName | None,
        _option(help="How closely the robot and maze match their plans, in physics and avr."),
    ] = None,
    built_as: Annotated[
        str | None,
        _option(metavar="NAME|FILE", help="The robot as it really is, if not as --robot says."),
    ] = None,
    miswire: Annotated[
        str | None, _option(metavar="NAME", help="A wiring mistake; ? lists them.")
    ] = None,
    latency: Annotated[
        int | None,
        _option(min=0, max=2000, metavar="MS", help="The link's round trip. Default: the world's."),
    ] = None,
    fault: Annotated[
        list[str] | None,
        _option(metavar="NAME[=N][@S]", help=f"Inject a fault: {', '.join(NAMES)}."),
    ] = None,
    image: Annotated[
        Path | None, _option("--hex", metavar="FILE", help="Another image, for --sim avr.")
    ] = None,
    radio: Annotated[
        str | None,
        _option(metavar="NAME", help=f"Talk through a simulated radio: {' or '.join(RADIOS)}."),
    ] = None,
) -> Target:
    """Build a `Target` from the options that say where the robot is."""
    return Target(
        port, baud, seed, sim, world, built_as, miswire, latency, tuple(fault or ()), image, radio
    )


def takes(build: Command, *, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command the options of `build`. What `build` returns is its first argument."""
    shared = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_options(**given: Any) -> Any:
            taken = [name for name in shared if name in given and name not in without]
            return command(build(**{name: given.pop(name) for name in taken}), **given)

        _, *own = inspect.signature(command).parameters.values()
        parameters = own + [p for p in shared.values() if p.name not in without]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_options

    return decorate


@takes(target_options)
def run_options(
    target: Target,
    maze: Annotated[str | None, typer.Argument(metavar="MAZE", help=opt.MAZE_HELP)] = None,
    robot: opt.Robot = None,
    size: opt.MazeSize = None,
    cell_mm: opt.CellSize = None,
    start: opt.Start = None,
    goal: opt.Goal = None,
    speed: opt.Speed = 1.0,
    races: opt.Races = 1,
) -> RunRequest:
    """Build a `RunRequest` from the options that `run`, `bench`, `serve` and `store` share."""
    request = RunRequest(target, maze, robot=robot, cell_mm=cell_mm, speed=speed, races=races)
    start_cell, goal_cells = opt.parse_ends(start, goal)
    maze_size = parse_size(size) if size else None
    return replace(request, size=maze_size, start=start_cell, goal=goal_cells)
