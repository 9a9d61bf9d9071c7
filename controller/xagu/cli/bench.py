"""`xagu bench`: many simulated runs, summed up or ranked as a league."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.cells import cell_len
from rich.progress import MofNCompleteColumn, Progress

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
from xagu.programs.learner import league_entry, read_program
from xagu.session.bench import Job, as_finished, maze_files, simulators_only, with_journals
from xagu.session.entries import Kind, entries_in, kind_of
from xagu.session.planners import DEFAULT_PLANNER, planner_named
from xagu.session.request import RunRequest
from xagu.session.robots import DEFAULT_ROBOT
from xagu.views.bench_tables import (
    BY_MAZE,
    RANKED_BY,
    Row,
    failures,
    league_csv,
    league_table,
    maze_table,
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
    programs: Annotated[
        list[str] | None,
        typer.Option(
            "--program",
            metavar="FILE|FOLDER",
            help="Learners' programs, likewise. A folder may hold planners and programs.",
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
    """Make a run for each maze, robot, entry and seed. Bad input costs only its own runs."""
    profiles = {name: replace(request, robot=name).profile for name in robots or [DEFAULT_ROBOT]}
    if csv:
        require_target(csv, overwrite=force, suffixes=[".csv"])
    statuses, entrants, mazes, is_league = [], dict[str, Kind](), [], False
    named = [(name, Kind.PLANNER) for name in planners or ()]
    named += [(name, Kind.PROGRAM) for name in programs or ()]
    for name, usual in named or ([] if algorithm else [(DEFAULT_PLANNER, Kind.PLANNER)]):
        is_bundled = usual is Kind.PLANNER and name in PLANNERS
        try:
            if name and not is_bundled and Path(name).is_dir():
                entrants |= entries_in(Path(name), usual)
                is_league = True
            else:
                entrants[name] = _checked_kind(name, usual)
        except BadInput as error:
            complain(str(error))
            statuses.append(BAD_INPUT)
    entries = [league_entry(request, *entrant) for entrant in entrants.items()]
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
        (_print_league if is_league else _print_summary)(rows)
    raise typer.Exit(max(statuses + [STATUS[row["outcome"]] for row in rows]))


def _checked_kind(name: str, usual: Kind) -> Kind:
    """Return the kind of an entry that was named alone, or refuse one that cannot be loaded."""
    if (kind := kind_of(name) or usual) is Kind.PROGRAM:
        read_program(Path(name))
    else:
        with simulators_only():
            planner_named(name)
    return kind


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


def _print_summary(rows: list[Row]) -> None:
    for line in failures(rows):
        out.print(printable(line))
    out.print(summary(rows))
    (_, *mazes), *results = maze_table(standings(rows, by_class=True))
    if len(mazes) > 1:
        _print_in_parts([*zip(["maze", *mazes], *results, strict=True)])
        out.print(BY_MAZE, soft_wrap=False)


def _print_league(rows: list[Row]) -> None:
    ranked = standings(rows)
    for line in troubles(ranked):
        out.print(printable(line))
    ranking, by_maze = league_table(ranked), maze_table(ranked)
    whole = [left + right[1:] for left, right in zip(ranking, by_maze, strict=True)]
    if len(ranked[0].by_maze) == 1:
        whole = ranking
    elif not _fits(whole):
        _print_in_parts(by_maze)
        whole = ranking
    _print_table(whole, names=1)
    out.print(RANKED_BY, soft_wrap=False)


def _print_in_parts(table: Sequence[Sequence[str]]) -> None:
    """Print as many columns at a time as fit the screen, each time with the first one."""
    while len(table[0]) > 1:
        end = 2
        while end < len(table[0]) and _fits([row[: end + 1] for row in table]):
            end += 1
        _print_table([row[:end] for row in table], names=0)
        table = [[row[0], *row[end:]] for row in table]


def _fits(table: Sequence[Sequence[str]]) -> bool:
    widths = [max(map(cell_len, column)) + 2 for column in zip(*table, strict=True)]
    return sum(widths) - 2 <= out.width


def _print_table(rows: Sequence[Sequence[str]], *, names: int) -> None:
    """Print a table of figures below a blank line. Column number `names` is aligned left."""
    table = table_of([[*map(printable, rows[0])], *rows[1:]])
    for number, column in enumerate(table.columns):
        column.justify, column.overflow = "left" if number == names else "right", "fold"
    out.print()
    out.print(table)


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
