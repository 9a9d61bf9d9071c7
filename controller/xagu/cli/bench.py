"""`xagu bench`: many simulated runs, summed up or ranked as a league."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from xagu.cli import options as opt
from xagu.cli.target import run_options, takes
from xagu.cli.terminal import (
    BAD_INPUT,
    INTERRUPTED,
    STATUS,
    complain,
    err,
    log,
    out,
    print_json,
    printable,
    table_of,
)
from xagu.errors import BadInput
from xagu.files import require_target, write_atomically
from xagu.maze.model import Maze
from xagu.mms.program import mms_program
from xagu.planning import PLANNERS
from xagu.session.bench import Job, as_finished, maze_files, simulators_only, with_journals
from xagu.session.planners import DEFAULT_PLANNER, planner_named, planners_in
from xagu.session.request import RunRequest
from xagu.session.robots import DEFAULT_ROBOT
from xagu.views.bench_tables import (
    RANKED_BY,
    Row,
    failures,
    league_csv,
    league_table,
    row_of,
    standings,
    summary,
    troubles,
)


@takes(run_options, without=["port", "maze", "robot"])
def bench(
    request: RunRequest,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="MAZE", help="Maze files, their folders, or bundled mazes as for run."
        ),
    ],
    robots: Annotated[
        list[str] | None,
        typer.Option(
            "--robot", metavar="NAME|FILE", help="As for run. Repeat it to compare several."
        ),
    ] = None,
    planners: Annotated[
        list[str] | None,
        typer.Option(
            "--planner",
            metavar="P|FOLDER",
            help="As for run; repeat it to compare. A folder of them is ranked as a league.",
        ),
    ] = None,
    algorithm: opt.Algorithm = None,
    runs: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="Runs of each maze, from --seed up.")
    ] = 1,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Default: one for each core.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the ranking, for a spreadsheet.")
    ] = None,
    journals: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A new folder, for a journal of each run.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the CSV file.")] = False,
    as_json: opt.AsJson = False,
) -> None:
    """Make a run for each maze, robot, planner and seed. Bad input costs only its own runs."""
    profiles = {name: replace(request, robot=name).profile for name in robots or [DEFAULT_ROBOT]}
    if csv:
        require_target(csv, overwrite=force, suffixes=[".csv"])
    statuses, entrants, mazes, is_league = [], [], [], False
    for planner in planners or ([] if algorithm else [DEFAULT_PLANNER]):
        try:
            if is_folder := bool(planner) and planner not in PLANNERS and Path(planner).is_dir():
                entrants += planners_in(Path(planner))
            else:
                with simulators_only():
                    planner_named(planner)
                entrants.append(planner)
            is_league |= is_folder
        except BadInput as error:
            complain(str(error))
            statuses.append(BAD_INPUT)
    entries = [replace(request, planner=planner) for planner in dict.fromkeys(entrants)]
    if algorithm:  # a program does its own racing
        entries.append(replace(request, program=mms_program(algorithm, log), races=1))
    for name in maze_files(paths):
        try:
            mazes.append((name, _load(replace(request, maze=name))))
        except BadInput as error:
            complain(str(error))
            statuses.append(BAD_INPUT)
    targets = [replace(request.target, seed=request.target.seed + n) for n in range(runs)]
    work = [
        Job(name, robot, replace(entry, target=seeded, maze=maze, robot=profile), is_league)
        for name, maze in mazes
        for robot, profile in profiles.items()
        for entry in entries
        for seeded in targets
    ]
    if is_league:  # an entry's runs are made together, so that Ctrl-C leaves whole entries
        work.sort(key=lambda job: job.request.planner_name)
    if journals:
        work = with_journals(work, _new_folder(journals))

    rows = _rows(work, jobs, as_json=as_json)
    if len(rows) < len(work):
        err.print(f"Interrupted after {len(rows)} of {len(work)} runs. Only those are counted.")
        statuses.append(INTERRUPTED)
    if csv and rows:
        write_atomically(csv, league_csv(standings(rows)), overwrite=force, suffixes=[".csv"])
        err.print(printable(f"Wrote {csv}."))
    if rows and not as_json:
        for line in troubles(standings(rows)) if is_league else failures(rows):
            out.print(printable(line))
        out.print(_league(rows) if is_league else summary(rows))
        if is_league:
            out.print(RANKED_BY, soft_wrap=False)
    raise typer.Exit(max(statuses + [STATUS[row["outcome"]] for row in rows]))


def _rows(work: list[Job], jobs: int | None, *, as_json: bool) -> list[Row]:
    """Return a row for each run, in order. After Ctrl-C, return those that had finished."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    hidden = not err.is_terminal or (as_json and out.is_terminal)
    bar = Progress(*columns, console=err, transient=True, disable=hidden, redirect_stdout=False)
    finished: dict[int, Row] = {}
    printed = 0
    with suppress(KeyboardInterrupt), bar:
        for index, run in bar.track(as_finished(work, jobs), len(work), description="Running"):
            finished[index] = row_of(work[index], run)
            while as_json and printed in finished:
                print_json(finished[printed])
                printed += 1
    rows = [finished[index] for index in sorted(finished)]
    for row in rows[printed:] if as_json else ():
        print_json(row)
    return rows


def _league(rows: list[Row]) -> Table:
    table = table_of(league_table(standings(rows)))
    for column in table.columns:
        column.justify, column.overflow = "left" if column.header == "entry" else "right", "fold"
    return table


def _new_folder(path: Path) -> Path:
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot make the folder {path}: {error.strerror}") from error
    if any(path.glob("*.jsonl")):
        raise BadInput(f"{path} already holds journals; name a new folder")
    return path


def _load(request: RunRequest) -> Maze:
    """Load a request's maze. With many mazes, a refusal must name the one at fault."""
    name = str(request.maze)
    try:
        return opt.remarked(name, request.chosen_maze)
    except BadInput as error:
        raise BadInput(str(error) if name in str(error) else f"{name}: {error}") from error
