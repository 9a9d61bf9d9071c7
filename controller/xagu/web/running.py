"""The page's jobs that drive robots: a run, and a league."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from xagu.device.device import Polled
from xagu.errors import BadInput
from xagu.files import write_atomically
from xagu.link.port import Port
from xagu.maze.formats import load
from xagu.mission.events import Event, Listener, Moved, Stepped
from xagu.planning.planner import Outcome
from xagu.programs.learner import league_entry, learners_program
from xagu.session.bench import Job, as_finished, with_journals
from xagu.session.entries import Kind, kind_of
from xagu.session.recording import journals_folder
from xagu.session.request import RunRequest
from xagu.views.bench_tables import RANKED_BY, Row, league_csv, league_table, row_of, standings
from xagu.views.briefings import briefing, exit_briefing
from xagu.views.results import (
    describe_exits,
    describe_outcome,
    race_table,
    run_details,
    unexpected_events,
)
from xagu.web.folder import IN_DATA, Folder
from xagu.web.forms import LeagueForm, RunForm
from xagu.web.jobs import WAIT_S, Message, Page

TABLE_FILE = "table.json"
MOST_LISTED = 30


def run(folder: Folder, form: RunForm, page: Page) -> None:
    """Make a run, sending its journal to the page as it is written."""
    request = _request(folder, form, page)
    profile, maze, port = request.profile, request.chosen_maze, request.target.port
    for remark in maze.remarks:
        page.say(f"{request.maze_name}: {remark}.")
    page.controls.setdefault("pace", form.pace)
    told = exit_briefing(profile) if form.find_exit else briefing(profile, maze)
    (result, contacts), journal = request.execute(
        supervisor=partial(_briefed, page, told) if port else None,
        viewer=None if port else partial(_paced, page, by_line=bool(request.program)),
        echo=lambda line: page.send({"line": line}),
    )
    if journal:
        page.send({"journal": IN_DATA + journal.name})
    elif result.failure:
        raise result.failure
    if result.exits:
        maze = result.found_maze
        page.say(describe_exits(result))
    if not result.fault:
        if not (request.program and result.reason):  # which the source shows, at its line
            page.say(describe_outcome(maze, result, is_true=not port))
        if result.outcome is Outcome.ARRIVED:
            page.say(run_details(result, maze.course, contacts))
        for words in unexpected_events(result):
            page.say(words)
    if len(result.races) > 1:
        page.send({"listing": "\n".join(race_table(result))})


def _request(folder: Folder, form: RunForm, page: Page) -> RunRequest:
    def ask(prompt: str) -> str:
        return page.answer(prompt.strip() or "The program asks for input.", "") + "\n"

    name = folder.planner(form.planner)
    is_program = kind_of(name) is Kind.PROGRAM
    if is_program and form.find_exit:
        raise BadInput("a program needs the maze's size and goal; choose a maze, or a planner")
    request = RunRequest(
        form.target(folder),
        robot=None if form.journal and form.robot is None else form.robot_in(folder),
        planner=None if is_program else name,
        # A race by a saved map needs no program. A debugger would let the page send code.
        program=learners_program(Path(name), ask=ask) if is_program and form.explore else None,
        map_file=folder.journal(form.journal) if form.journal else None,
        explore=form.explore,
        speed=form.speed,
        races=form.races,
        find_exit=form.find_exit,
    )
    if form.draft and not form.journal:
        return replace(request, maze=form.draft.maze(), title="the editor's maze")
    maze, size = form.maze and folder.maze(form.maze), form.size and form.size.checked()
    return replace(request, maze=maze, size=size, goal=(form.goal,) if form.goal else ())


@contextmanager
def _briefed(page: Page, words: str, port: Port) -> Iterator[Listener]:
    page.choose(f"{words} STOP or Space stops the robot.", {"g": "go"})
    yield lambda seconds, event: None


@contextmanager
def _paced(page: Page, port: Port, *, by_line: bool) -> Iterator[Listener]:
    """Pace, pause and step a simulated run, by cells or by a program's lines.

    The simulator's clock waits for the host.
    """
    controls, steps, cell = page.controls, 0, None
    due_s, last_s = time.monotonic(), 0.0

    def listen(seconds: float, event: Event) -> None:
        nonlocal steps, cell, due_s, last_s
        if isinstance(event, Stepped):
            steps = min(steps + 1, controls.get("steps", 0))
        elif isinstance(event, Moved) and event.pose.cell != cell and not by_line:
            cell, steps = event.pose.cell, min(steps + 1, controls.get("steps", 0))
        elif isinstance(event, Polled):
            due_s = max(due_s, time.monotonic() - WAIT_S) + (seconds - last_s) / controls["pace"]
            last_s = seconds
            time.sleep(max(0, due_s - time.monotonic()))
        while controls.get("paused") and steps >= controls.get("steps", 0):
            time.sleep(WAIT_S)

    yield listen


def league(folder: Folder, form: LeagueForm, page: Page) -> None:
    """Run a league. Its table is written after every run, so it is kept however the league ends."""
    if form.port:
        raise BadInput("a league runs in a simulator")
    base = RunRequest(form.target(folder), robot=(robot := form.robot_in(folder)))
    mazes = [(name, load(folder.maze(name))) for name in form.mazes]
    entries = [
        Job(name, robot, league_entry(replace(base, maze=maze, robot=base.profile), *entry), True)
        for entry in folder.entries(form.folder).items()
        for name, maze in mazes
    ]
    started = datetime.now()
    journals = _new_folder(started)
    title = f"{started:%Y-%m-%d %H:%M:%S}, {Path(form.folder).resolve().name}"
    work = with_journals(entries, journals)
    rows: dict[int, Row] = {}
    page.send({"progress": [0, len(work)]})
    for index, ran in as_finished(work, None):
        rows[index] = row_of(work[index], ran)
        table = {"id": journals.name, "title": title, "progress": [len(rows), len(work)]}
        table |= _ranking([rows[number] for number in sorted(rows)])
        write_atomically(journals / TABLE_FILE, json.dumps(table).encode(), overwrite=True)
        page.send(table)


def league_tables() -> list[Message]:
    """Return the tables of the latest leagues, newest first."""
    found = []
    for path in sorted(journals_folder().glob(f"league-*/{TABLE_FILE}"))[-MOST_LISTED:]:
        with suppress(OSError, ValueError):
            found.append(json.loads(path.read_bytes()))
    return found[::-1]


def _new_folder(started: datetime) -> Path:
    try:
        journals_folder().mkdir(parents=True, exist_ok=True)
        return Path(mkdtemp(prefix=f"league-{started:%Y%m%d-%H%M%S}-", dir=journals_folder()))
    except OSError as error:
        raise BadInput(f"cannot write in {journals_folder()}: {error.strerror}") from error


def _ranking(rows: list[Row]) -> Message:
    def replay(runs: list[Row]) -> str | None:
        journal = runs and runs[0].get("journal")  # an entry that cannot be loaded has none
        return (
            IN_DATA + Path(journal).relative_to(journals_folder()).as_posix() if journal else None
        )

    ranked = standings(rows)
    runs = [[[m, replay(made), e.result_in(m)] for m, made in e.by_maze.items()] for e in ranked]
    return {
        "league": league_table(ranked),
        "runs": runs,
        "troubles": ["\n".join(entry.troubles) for entry in ranked],
        "rule": RANKED_BY,
        "csv": league_csv(ranked).decode(),
    }
