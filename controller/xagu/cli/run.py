import secrets
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from xagu.cli import options as opt
from xagu.cli import simulators as sims
from xagu.cli.driving import Watcher, drive
from xagu.cli.endings import finish_run
from xagu.cli.journals import header_for, new_journal_path
from xagu.cli.keyboard import at_terminal
from xagu.cli.terminal import out, printable
from xagu.cli.watching import supervise, watch
from xagu.errors import BadInput, RobotFault
from xagu.link.discovery import open_port
from xagu.maze.formats import load
from xagu.maze.generate import Kind, generate
from xagu.maze.model import Maze
from xagu.maze.walls import Walls
from xagu.mission.journal import Journal, Recording, read_journal
from xagu.mission.run import Orders, Result
from xagu.views.live import RunView

DEFAULT_MAZE = "classroom"
WATCHED_CELLS_PER_S = 10


def run(
    maze_name: Annotated[str | None, typer.Argument(metavar="[MAZE]", help=opt.MAZE_HELP)] = None,
    port: opt.PortName = None,
    baud: opt.Baud = None,
    robot: opt.Robot = None,
    planner: opt.PlannerName = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The maze's size, instead of a MAZE.")
    ] = None,
    cell_mm: opt.CellSize = None,
    start: opt.Start = None,
    goal: opt.Goal = None,
    journal: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record the run. A port always gets one.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start with the map of this journal.")
    ] = None,
    yes: opt.Yes = False,
    as_json: opt.AsJson = False,
    sim: sims.SimOption = None,
    world: sims.WorldOption = sims.WorldName.NOMINAL,
    built_as: sims.BuiltAs = None,
    seed: opt.Seed = 0,
    latency: sims.Latency = 0,
    fault: sims.FaultOption = None,
    pace: Annotated[
        float | None,
        typer.Option(
            min=0.1, metavar="N", help="Watch at N times real time.", rich_help_panel=sims.PANEL
        ),
    ] = None,
) -> None:
    """Drive a mouse: explore to the goal, come home, and race the best route."""
    if port is not None and (sim or latency or fault or pace or built_as):
        raise BadInput("--port drives a robot, so it cannot go with --sim or a simulator's options")
    earlier = read_journal(resume) if resume else None
    profile = (
        opt.fit_cells(earlier.header.robot, cell_mm)
        if earlier and not robot
        else opt.load_robot(robot, cell_mm)
    )
    planner = planner or (earlier.header.planner if earlier else opt.DEFAULT_PLANNER)
    name, maze = _choose_maze(maze_name, size, earlier, seed, on_port=port is not None)
    maze = opt.with_ends(maze, start, goal)
    known = earlier.mapped.walls if earlier else Walls(maze.size)
    if known.size != maze.size:
        raise BadInput(f"{resume} is of a {known.size} maze, but this one is {maze.size}")
    orders = Orders(profile, maze.course, opt.planner_named(planner), known)
    baud = baud or profile.baud

    simulated = None
    if port is None:
        sim = sim or sims.Sim.IDEAL
        build = opt.load_robot(built_as, profile.maze.cell_mm) if built_as else profile
        simulated = sims.Simulation(
            build, sim, baud, latency, seed, world, tuple(fault or ())
        ).open(maze)
        # A large maze is shown faster, so that it takes a minute or so.
        cells_per_s = max(WATCHED_CELLS_PER_S, len(maze.size.cells()) / 12)
        pace = pace or cells_per_s * profile.maze.cell_mm / profile.motion.search_mm_s
    else:
        journal, seed = journal or new_journal_path(), secrets.randbits(16)

    watchers: list[Watcher] = []
    if at_terminal():
        facing = maze.start.heading.name.lower()
        placing = f"Put the robot in {maze.start.cell}, facing {facing}, with its tail on the wall."
        watchers.append(lambda: supervise(None if simulated or yes or as_json else placing))
    if journal:
        append = bool(resume and journal.exists() and journal.samefile(resume))
        if journal.exists() and not append:
            raise BadInput(f"{journal} already exists; name a new journal")
        header = header_for(orders, name, planner, seed, port, sim, maze)
        watchers.append(lambda: closing(Journal(journal, header, append=append)))
    shown = out.is_terminal and not as_json
    if shown:
        title = f"{name}: {profile.name} with {planner}, on {port or f'the {sim} simulator'}"
        watchers.append(lambda: watch(RunView(printable(title), maze.course, known), pace))

    try:
        result = drive(simulated or open_port(port or "", baud), baud, seed, orders, watchers)
    except RobotFault as failure:
        result = Result(known, fault=str(failure), trail=[maze.start.cell])
    contacts = simulated.board.contacts if simulated else None
    finish_run(maze, result, contacts, journal, as_json=as_json, shown=shown)


def _choose_maze(
    name: str | None, size: str | None, earlier: Recording | None, seed: int, *, on_port: bool
) -> tuple[str, Maze]:
    if name is not None:
        maze = load(name)
        if size is not None and opt.parse_size(size) != maze.size:
            raise BadInput(f"--size is {size} but {name} is {maze.size}; give one or the other")
        return Path(name).name, maze
    if earlier and (size is None or opt.parse_size(size) == earlier.mapped.size):
        if not (on_port or earlier.true_maze):
            raise BadInput("that journal is of a run on a port; give --port, or a MAZE to simulate")
        return earlier.header.name, earlier.true_maze or earlier.mapped
    if size is not None:
        return size, Maze(generate(Kind.LOOPS, opt.parse_size(size), seed).walls)
    if on_port:
        raise BadInput("say what the robot stands in: give a MAZE, or --size WxH and --goal X,Y")
    return DEFAULT_MAZE, load(DEFAULT_MAZE)
