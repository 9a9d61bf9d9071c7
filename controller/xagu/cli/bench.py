from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from rich.progress import MofNCompleteColumn, Progress

from xagu.cli import options as opt
from xagu.cli.terminal import BAD_INPUT, STATUS, complain, err, log, out, print_json, printable
from xagu.cli.where import takes_where
from xagu.errors import BadCode, BadInput, Interrupted, RobotFault
from xagu.maze.model import Maze
from xagu.maze.walls import Walls
from xagu.mission.orders import Orders, Result
from xagu.mms.mission import steered_by
from xagu.robot.profile import Profile
from xagu.session.bench import in_parallel, maze_files
from xagu.session.mazes import choose_maze, drawing_of
from xagu.session.planners import DEFAULT_PLANNER, planner_named, seeded
from xagu.session.robots import DEFAULT_ROBOT
from xagu.session.running import run_mission
from xagu.session.where import Where
from xagu.views.comparison import failures, summary
from xagu.views.results import run_json


class Job(NamedTuple):
    name: str
    maze: Maze
    robot: str
    profile: Profile
    planner: str
    is_program: bool
    where: Where
    speed: float
    races: int


@takes_where(port=False)
def bench(
    where: Where,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Mazes, or their folders.")
    ],
    robots: Annotated[
        list[str] | None,
        typer.Option(
            "--robot", metavar="NAME|FILE", help="As for run. Repeat it to compare several."
        ),
    ] = None,
    planners: Annotated[
        list[str] | None,
        typer.Option("--planner", metavar="P", help="As for run. Repeat it to compare several."),
    ] = None,
    algorithm: opt.Algorithm = None,
    size: opt.MazeSize = None,
    cell_mm: opt.CellSize = None,
    start: opt.Start = None,
    goal: opt.Goal = None,
    speed: opt.Speed = 1.0,
    races: opt.Races = 1,
    runs: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="Runs of each maze, from --seed up.")
    ] = 1,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Default: one for each core.")
    ] = None,
    as_json: opt.AsJson = False,
) -> None:
    """Run many simulated mazes in parallel, and sum them up."""
    profiles = {name: where.robot(name, cell_mm) for name in robots or [DEFAULT_ROBOT]}
    for profile in profiles.values():
        profile.at_speed(speed)  # to refuse one that it cannot have
    statuses, work, entrants = [], [], []
    for planner in dict.fromkeys(planners or ([] if algorithm else [DEFAULT_PLANNER])):
        try:
            planner_named(planner)
            entrants.append(planner)
        except BadInput as error:
            complain(str(error))
            statuses.append(BAD_INPUT)
    entrants += [algorithm] if algorithm else []
    for name in maze_files(paths):
        try:
            maze = _load(name, size, start, goal)
        except BadInput as error:
            complain(str(error))
            statuses.append(BAD_INPUT)
            continue
        work += [
            Job(
                name,
                maze,
                *robot,
                entrant,
                entrant == algorithm,
                replace(where, seed=where.seed + n),
                speed,
                races,
            )
            for robot in profiles.items()
            for entrant in entrants
            for n in range(runs)
        ]

    rows = []
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not err.is_terminal or (as_json and out.is_terminal)
    with Progress(
        *columns, console=err, transient=True, disable=hidden, redirect_stdout=False
    ) as bar:
        for row in bar.track(in_parallel(_run, work, jobs), len(work), description="Running"):
            rows.append(row)
            if as_json:
                print_json(row)
    if rows and not as_json:
        for line in failures(rows):
            out.print(printable(line))
        out.print(summary(rows))
    raise typer.Exit(max(statuses + [STATUS[row["outcome"]] for row in rows]))


def _load(name: str, size: str | None, start: str | None, goal: list[str] | None) -> Maze:
    _, maze = choose_maze(name, opt.parse_size(size) if size else None, None, 0, on_port=False)
    try:
        return opt.remarked(name, opt.with_ends(maze, start, goal))
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from error


def _run(job: Job) -> dict[str, Any]:
    """An entrant that fails loses only its own run."""
    maze, where = job.maze, job.where
    try:
        with (
            seeded(where.seed),
            steered_by(job.planner if job.is_program else None, log) as mission,
        ):
            planner = planner_named(None if job.is_program else job.planner)
            orders = Orders(
                maze.course, planner, Walls(maze.size), True, drawing_of(maze), job.speed, job.races
            )
            result, contacts = run_mission(where.connect(job.profile, maze), orders, (), mission)
    except BadCode as error:
        result, contacts = Result(Walls(maze.size)), 0
        result.fail(RobotFault(str(error)))
    if isinstance(result.failure, Interrupted):
        raise KeyboardInterrupt
    names = {"maze": job.name, "seed": where.seed, "robot": job.robot, "planner": job.planner}
    return names | run_json(result, contacts)
