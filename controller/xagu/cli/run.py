import secrets
from pathlib import Path
from typing import Annotated

import typer

from xagu.cli import options as opt
from xagu.cli import simulators as sims
from xagu.cli.driving import Watcher, drive, steered_by
from xagu.cli.endings import finish_run
from xagu.cli.journals import header_for, new_journal_path
from xagu.cli.keyboard import at_terminal
from xagu.cli.planners import DEFAULT_PLANNER, planner_named
from xagu.cli.sources import choose_maze, load_saved
from xagu.cli.terminal import out, printable
from xagu.cli.watching import supervise, watch, watchable_pace
from xagu.errors import BadInput, RobotFault
from xagu.files import refuse_existing, write_atomically
from xagu.link.discovery import open_port
from xagu.maze.formats import Format, dump
from xagu.maze.model import Maze
from xagu.maze.routes import shortest_route
from xagu.maze.walls import Walls
from xagu.mission.journal import Journal
from xagu.mission.run import Orders, Result
from xagu.planning import PLANNERS
from xagu.views.live import RunView


def _file(words: str) -> object:
    return typer.Option(metavar="FILE", help=words, rich_help_panel="Journals and maps")


def run(
    maze_name: Annotated[str | None, typer.Argument(metavar="MAZE", help=opt.MAZE_HELP)] = None,
    port: opt.PortName = None,
    baud: opt.Baud = None,
    robot: opt.Robot = None,
    planner: opt.PlannerName = None,
    algorithm: opt.Algorithm = None,
    past_goal: Annotated[
        bool, typer.Option("--past-goal", help="Let the mms program go on until it exits.")
    ] = False,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The maze's size, instead of a MAZE.")
    ] = None,
    cell_mm: opt.CellSize = None,
    start: opt.Start = None,
    goal: opt.Goal = None,
    speed: opt.Speed = 1.0,
    yes: opt.Yes = False,
    as_json: opt.AsJson = False,
    journal: Annotated[
        Path | None, _file("Record the run. One on a port is always recorded.")
    ] = None,
    resume: Annotated[Path | None, _file("Explore on, with this journal's or map's walls.")] = None,
    race: Annotated[Path | None, _file("Race this journal's or map's walls at once.")] = None,
    save_map: Annotated[Path | None, _file("Write the map as a drawing.")] = None,
    sim: sims.SimOption = None,
    world: sims.WorldOption = sims.WorldName.NOMINAL,
    built_as: sims.BuiltAs = None,
    seed: opt.Seed = 0,
    latency: sims.Latency = 0,
    fault: sims.FaultOption = None,
    pace: sims.WatchPace = None,
) -> None:
    """Drive a mouse: explore to the goal, come home, and race the best route."""
    if port is not None and (sim or latency or fault or pace or built_as):
        raise BadInput("--port drives a robot, so it cannot go with --sim or a simulator's options")
    if (race and resume) or (algorithm is not None and (planner or race)):
        raise BadInput("--race goes with neither --resume nor --algorithm, nor that with --planner")
    source = race or resume
    saved = load_saved(source) if source else None
    earlier = saved.header if saved else None
    profile = (
        opt.fit_cells(earlier.robot, cell_mm)
        if earlier and not robot
        else opt.load_robot(robot, cell_mm)
    )
    # A journal may be anyone's, so it never names code to run.
    planner = planner or (
        earlier.planner if earlier and earlier.planner in PLANNERS else DEFAULT_PLANNER
    )
    name, maze = choose_maze(maze_name, size, saved, seed, on_port=port is not None)
    maze = opt.with_ends(maze, start, goal)
    known = saved.mapped.walls.copy() if saved else Walls(maze.size)
    if race and not shortest_route(known, maze.start, maze.goal):
        raise BadInput(f"{race} has no known route to the goal; explore on with --resume")
    orders = Orders(
        profile.at_speed(speed), maze.course, planner_named(planner), known, explore=not race
    )
    steering, baud = algorithm or planner, baud or profile.baud
    appending = bool(
        source and journal and journal.exists() and journal.samefile(source) and earlier
    )
    for target in (None if appending else journal, save_map):
        refuse_existing(target, "name a new file")

    simulated = None
    if port is None:
        sim = sim or sims.Sim.IDEAL
        build = opt.load_robot(built_as, profile.maze.cell_mm) if built_as else profile
        simulation = sims.Simulation(build, sim, baud, latency, seed, world, tuple(fault or ()))
        simulated, pace = simulation.open(maze), pace or watchable_pace(profile, maze.size)
    else:
        journal, seed = journal or new_journal_path(), secrets.randbits(16)

    watchers: list[Watcher] = []
    if at_terminal():
        facing = maze.start.heading.name.lower()
        placing = f"Put the robot in {maze.start.cell}, facing {facing}, with its tail on the wall."
        watchers.append(lambda: supervise(None if simulated or yes or as_json else placing))
    if journal:
        header = header_for(
            profile, Maze(known, maze.start, maze.goal), name, steering, seed, port, sim, maze
        )
        watchers.append(
            lambda: sims.with_truth(Journal(journal, header, append=appending), simulated)
        )
    shown = out.is_terminal and not as_json
    if shown:
        title = f"{name}: {profile.name} with {steering}, on {port or f'the {sim} simulator'}"
        watchers.append(lambda: watch(RunView(printable(title), maze.course, known), pace))

    with steered_by(algorithm, past_goal) as mission:
        try:
            result = drive(
                simulated or open_port(port or "", baud), baud, seed, orders, watchers, mission
            )
        except RobotFault as failure:
            result = Result(known, fault=str(failure), trail=[maze.start.cell])
    if save_map:
        write_atomically(
            save_map, dump(Maze(known, maze.start, maze.goal), Format.DRAWING), overwrite=False
        )
    contacts = simulated.board.contacts if simulated else None
    finish_run(maze, result, contacts, journal, as_json=as_json, shown=shown)
