import secrets
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from xagu.cli import options as opt
from xagu.cli.driving import drive
from xagu.cli.simulators import Sim, SimOption, Simulation, WorldOption
from xagu.cli.terminal import STATUS, complain, out, print_json, print_picture, printable, say
from xagu.cli.watching import watch
from xagu.errors import BadInput, RobotFault
from xagu.link.port import Port, SerialPort
from xagu.maze.check import why_no_path
from xagu.maze.formats import load
from xagu.maze.generate import Kind, generate
from xagu.maze.model import Maze
from xagu.maze.routes import shortest_route
from xagu.maze.walls import Walls
from xagu.mission.run import Result
from xagu.planning.planner import Outcome
from xagu.views.live import RunView
from xagu.views.picture import maze_picture
from xagu.views.results import ending, run_details, run_json

DEFAULT_MAZE = "classroom"


def run(
    maze_name: Annotated[str | None, typer.Argument(metavar="[MAZE]", help=opt.MAZE_HELP)] = None,
    sim: SimOption = None,
    port: Annotated[
        str | None, typer.Option("--port", metavar="PORT", help="A serial device or pyserial URL.")
    ] = None,
    baud: opt.Baud = None,
    robot: opt.Robot = opt.DEFAULT_ROBOT,
    planner: opt.PlannerName = opt.DEFAULT_PLANNER,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The maze's size, instead of a MAZE.")
    ] = None,
    cell_mm: opt.CellSize = None,
    start: opt.Start = None,
    goal: opt.Goal = None,
    world: WorldOption = None,
    seed: opt.Seed = 0,
    latency: opt.Latency = 0,
    pace: Annotated[
        float | None,
        typer.Option(min=0.1, metavar="N", help="Watch a simulated run at N times real time."),
    ] = None,
    as_json: opt.AsJson = False,
) -> None:
    """Drive a mouse: explore to the goal, come home, and race the best route."""
    if port is not None and (sim or latency or pace):
        raise BadInput("--port drives a robot, so it cannot go with --sim, --latency or --pace")
    profile = opt.load_robot(robot, cell_mm)
    planner_type = opt.planner_named(planner)
    maze = opt.with_ends(_choose_maze(maze_name, size, seed, on_port=port is not None), start, goal)
    baud = baud or profile.baud
    board = None
    line: Port
    if port is None:
        simulated = Simulation(profile, sim or Sim.IDEAL, baud, latency, seed).open(maze)
        line, board = simulated, simulated.board
        # Quick enough that a maze of any size takes under a minute or so.
        cell_s = profile.maze.cell_mm / profile.motion.search_mm_s
        pace = pace or cell_s * max(10, maze.size.width * maze.size.height / 12)
    else:
        try:
            line, seed = SerialPort(port, baud), secrets.randbits(16)
        except RobotFault as fault:
            _finish(maze, Result(Walls(maze.size), fault=str(fault)), None, as_json, shown=True)
            return

    shown = out.is_terminal and not as_json
    with ExitStack() as stack:
        if shown:
            name = Path(maze_name or size or DEFAULT_MAZE).name
            where = port or f"the {sim or Sim.IDEAL} simulator"
            title = f"{name}: {profile.name} with {planner}, on {where}"
            view = RunView(printable(title), maze.course, Walls(maze.size))
            listener = stack.enter_context(watch(view, pace))
            result = drive(line, baud, seed, profile, maze.course, planner_type, listener)
        else:
            result = drive(line, baud, seed, profile, maze.course, planner_type)
    _finish(maze, result, board.contacts if board else None, as_json, shown=shown)


def _choose_maze(name: str | None, size: str | None, seed: int, *, on_port: bool) -> Maze:
    if name is not None:
        maze = load(name)
        if size is not None and opt.parse_size(size) != maze.size:
            raise BadInput(f"--size is {size} but {name} is {maze.size}; give one or the other")
        return maze
    if size is not None:
        return Maze(generate(Kind.LOOPS, opt.parse_size(size), seed).walls)
    if on_port:
        raise BadInput("say what the robot stands in: give a MAZE, or --size WxH and --goal X,Y")
    return load(DEFAULT_MAZE)


def _finish(
    maze: Maze, result: Result, contacts: int | None, as_json: bool, *, shown: bool
) -> None:
    mapped = Maze(result.known, maze.start, maze.marked_goal)
    if as_json:
        print_json(run_json(result, contacts))
    elif not shown and len(result.trail) > 1:
        print_picture(maze_picture(mapped, result.trail, result.route or ()))
    if result.fault:
        complain(result.fault)
    elif result.outcome is not Outcome.ARRIVED:
        # Only a simulator's maze is known to be the true one.
        truth = contacts is not None and not shortest_route(maze.walls, maze.start, maze.goal)
        say(ending(result, why_no_path(maze if truth else mapped)), beside_json=as_json)
    elif not as_json:
        out.print(ending(result, ""), run_details(result, contacts))
    raise typer.Exit(STATUS[result.outcome])
