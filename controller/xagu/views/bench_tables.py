"""Tabulates the runs of `xagu bench`: as a summary, and as a ranked league."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from rich.table import Table
from rich.text import Text

from xagu.planning.planner import Outcome
from xagu.programs.learner import ENDED_HERE
from xagu.session.bench import Job
from xagu.session.entries import ENDINGS
from xagu.session.planners import split_name
from xagu.session.running import Run
from xagu.views.csv_export import as_csv
from xagu.views.results import count, run_json

Row = dict[str, Any]  # a run's JSON
_MAX_FAILURES_SHOWN = 10
_MAX_MAZES_NAMED = 5  # in one entry's troubles
_MEANS: dict[str, Callable[[Row], float | None]] = {
    "search moves": lambda row: len(row["trail"]) - 1,
    "race moves": lambda row: len(row["route"]) - 1,
    "search seconds": lambda row: row["robot_seconds"]["explore"],
    "race seconds": lambda row: row["robot_seconds"]["race"],
}


def row_of(job: Job, run: Run) -> Row:
    """Return a run's JSON, with the maze, seed, robot and planner that identify it."""
    seed, planner, journal = job.request.target.seed, job.request.planner_name, job.request.journal
    names = {"maze": job.name, "seed": seed, "robot": job.robot, "planner": planner}
    kept = {"journal": str(journal)} if journal and journal.exists() else {}
    return names | run_json(*run) | kept


def _outcome(row: Row) -> str:
    is_short = row["outcome"] is Outcome.NO_PATH and ENDED_HERE in (row["reason"] or "")
    return "stopped short" if is_short else str(row["outcome"].replace("_", " "))


def _failure(row: Row) -> str:
    """Say why a run did not arrive, in the words that its author would get, or else return ""."""
    if row["outcome"] is Outcome.ARRIVED:
        return ""
    return str(row["fault"] or row["reason"] or _outcome(row))


def _maze_names(rows: Iterable[Row]) -> dict[str, str]:
    """Return each maze's name, without its folder unless another maze has the same name."""
    names = {row["maze"]: Path(row["maze"]).name for row in rows}
    uses = Counter(names.values())
    return {maze: name if uses[name] == 1 else maze for maze, name in names.items()}


def _by_entry(rows: list[Row], *, by_class: bool = False) -> dict[str, list[Row]]:
    """Group runs by robot and planner, under the shortest names that tell the groups apart."""
    entries: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        entries.setdefault((row["robot"], row["planner"]), []).append(row)
    names = {planner: planner for _, planner in entries}
    for shorten in [_file_name, _class_name][: 1 + by_class]:
        uses = Counter(short for name in names for short in {shorten(name), names[name]})
        names |= {name: short for name in names if (short := shorten(name)) and uses[short] == 1}
    several_robots = len({robot for robot, _ in entries}) > 1
    return {
        f"{robot} with " * several_robots + names[planner]: runs
        for (robot, planner), runs in entries.items()
    }


def _file_name(planner: str) -> str:
    file = Path(split_name(planner)[0])
    is_python = file.name.lower().endswith(ENDINGS)
    return file.name[: file.name.lower().rfind(".py")] if is_python and file.is_file() else ""


def _class_name(planner: str) -> str:
    return _file_name(planner) and split_name(planner)[1]


def failures(rows: list[Row]) -> list[str]:
    """Return a line for each of the first few runs that did not arrive."""
    lines = [
        f"{row['maze']}, {row['robot']}, {row['planner']}, seed {row['seed']}: " + _failure(row)
        for row in rows
        if row["outcome"] is not Outcome.ARRIVED
    ]
    if (more := len(lines) - _MAX_FAILURES_SHOWN) > 0:
        lines[_MAX_FAILURES_SHOWN:] = [f"and {more} more; --json lists every run"]
    return lines


def summary(rows: list[Row]) -> Table:
    """Return a table of counts and means, with a column for each robot and planner."""
    entries = _by_entry(rows, by_class=True)
    columns = [_figures(entry) for entry in entries.values()]
    table = Table("", box=None, pad_edge=False)
    for name in entries:
        table.add_column(Text(name.replace(" with ", "\n", 1)), justify="right")
    for label in columns[0]:
        table.add_row(label, *(column[label] for column in columns))
    return table


def _figures(rows: list[Row]) -> dict[str, str]:
    arrived = [row for row in rows if row["outcome"] is Outcome.ARRIVED]
    counts = {
        "runs": len(rows),
        **{end.replace("_", " "): sum(row["outcome"] is end for row in rows) for end in Outcome},
        "with a contact": sum(bool(row["contacts"]) for row in rows),
        "proven shortest": sum(row["proven"] for row in arrived),
    }
    means = {}
    for label, figure in _MEANS.items():
        values = [value for value in map(figure, arrived) if value is not None]
        means[f"mean {label}"] = f"{fmean(values):.1f}" if values else "-"
    return {label: str(number) for label, number in counts.items()} | means


_SEARCH_SHARE = 0.1
RANKED_BY = (
    "The most arrivals rank first, and then the lowest score, which is the race time plus a tenth "
    "of the search time. Times are means over the runs that arrived."
)
BY_MAZE = "A score is the race time plus a tenth of the search time, in seconds."


class Standing(NamedTuple):
    """An entry's place in a league. Its times are None if no run arrived."""

    rank: int
    name: str
    runs: list[Row]
    arrived: int
    score_s: float | None
    race_s: float | None
    search_s: float | None
    by_maze: dict[str, list[Row]]  # the runs in each maze of the league, which may be none yet

    def result_in(self, maze: str) -> str:
        """Return the entry's score in one maze, or else how its first run there ended."""
        runs = self.by_maze[maze]
        arrived, score_s, _, _ = _means(runs)
        if score_s is None:
            return _outcome(runs[0]) if runs else ""
        return f"{score_s:.2f}" + f" ({arrived} of {len(runs)})" * (arrived < len(runs))

    def trouble_in(self, maze: str) -> str:
        """Say why the entry first failed in one maze, or return "" if it never did."""
        return next(filter(None, map(_failure, self.by_maze[maze])), "")

    @property
    def troubles(self) -> list[str]:
        """A line for each way in which the entry failed, which begins with the mazes."""
        failed = [maze for maze in self.by_maze if self.trouble_in(maze)]
        mazes: dict[str, list[str]] = {}
        for maze in failed[:_MAX_MAZES_NAMED]:
            mazes.setdefault(self.trouble_in(maze), []).append(maze)
        lines = [f"in {', '.join(names)}: {words}" for words, names in mazes.items()]
        more = len(failed) - _MAX_MAZES_NAMED
        return lines + [f"and in {count(more, 'more maze')}"] * (more > 0)


def standings(rows: list[Row], *, by_class: bool = False) -> list[Standing]:
    """Rank the entries, best first. Entries that tie share a rank."""

    def merit(entry: Standing) -> tuple[int, float]:
        return -entry.arrived, round(entry.score_s or 0, 2)

    mazes = _maze_names(rows)
    entries = sorted(
        (_standing(name, runs, mazes) for name, runs in _by_entry(rows, by_class=by_class).items()),
        key=lambda entry: (merit(entry), entry.name),
    )
    merits = list(map(merit, entries))
    return [entry._replace(rank=merits.index(merit(entry)) + 1) for entry in entries]


def _standing(name: str, runs: list[Row], mazes: dict[str, str]) -> Standing:
    by_maze: dict[str, list[Row]] = {short: [] for short in mazes.values()}
    for run in runs:
        by_maze[mazes[run["maze"]]].append(run)
    return Standing(0, name, runs, *_means(runs), by_maze)


def _means(runs: list[Row]) -> tuple[int, float | None, float | None, float | None]:
    """Return how many runs arrived, and their mean score, race time and search time."""
    times = [run["robot_seconds"] for run in runs if run["outcome"] is Outcome.ARRIVED]
    if not times:
        return 0, None, None, None
    # An mms program has no separate race, so its whole run counts as one.
    race_s = fmean(time["explore"] if time["race"] is None else time["race"] for time in times)
    search_s = fmean(time["explore"] for time in times)
    return len(times), race_s + _SEARCH_SHARE * search_s, race_s, search_s


def league_table(entries: list[Standing]) -> list[list[str]]:
    """Return a heading, and a row for each entry."""
    table = [["rank", "entry", "arrived", "runs", "score", "race (s)", "search (s)"]]
    for rank, name, runs, arrived, *times, _ in entries:
        seconds = ["" if time is None else f"{time:.2f}" for time in times]
        table.append([str(rank), name, str(arrived), str(len(runs)), *seconds])
    return table


def maze_table(entries: list[Standing]) -> list[list[str]]:
    """Return a heading, and a row for each entry with its result in each maze."""
    mazes = [*entries[0].by_maze]
    return [["entry", *mazes], *([e.name, *map(e.result_in, mazes)] for e in entries)]


def troubles(entries: list[Standing]) -> list[str]:
    """Return the lines that say where and why each entry failed."""
    return [f"{entry.name}: {line}" for entry in entries for line in entry.troubles]


def league_csv(entries: list[Standing]) -> bytes:
    """Return the league table as a CSV file, with each entry's result and trouble in each maze."""
    mazes = [*entries[0].by_maze]
    heading, *rows = league_table(entries)
    heading += ["first trouble", *mazes, *(f"trouble in {maze}" for maze in mazes)]
    for row, entry in zip(rows, entries, strict=True):
        first = next(iter(entry.troubles), "")
        row += [first, *map(entry.result_in, mazes), *map(entry.trouble_in, mazes)]
    return as_csv([heading, *rows])
