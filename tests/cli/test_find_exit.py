"""`xagu run --find-exit`, and the journal and the map that it leaves."""

import csv
import io
import json
import re
from contextlib import nullcontext

import pytest
from rich.console import Console

from samples import PUPILS, maze_of
from xagu import api
from xagu.maze.formats import load
from xagu.maze.geometry import Heading, Turn
from xagu.mission.config import start_cell_alone
from xagu.mission.journal import read_journal
from xagu.session.request import RunRequest
from xagu.session.target import Target
from xagu.views.briefings import start_position
from xagu.views.live import RunView

MAZE = """\
+---+---+---+
  G |       |
+   +   +   +
|       | S |
+---+---+   +
"""
CLOSED = MAZE.replace("  G |", "|   |")
UNSEEN_ENTRANCE = MAZE.replace("+---+---+   +", "+---+---+ . +")  # as a real robot maps it


def test_the_result_names_the_maze_that_was_found(xagu, file):
    run = xagu("run", file(MAZE), "--find-exit")
    assert run.status == 0
    assert "The maze is 3x2, and the robot started in (2,0)" in run.out
    facts = xagu("run", file(MAZE), "--find-exit", "--json").json
    assert (facts["size"], facts["start"], facts["exits"]) == ([3, 2], [2, 0], [[0, 1, "west"]])
    assert facts["route"] == [[2, 0], [2, 1], [1, 1], [1, 0], [0, 0], [0, 1]]


def test_the_robot_is_not_told_the_files_goal(file):
    result = api.run("ideal", file(MAZE.replace("G |    ", "  | G  ")), find_exit=True)
    assert result.route[-1] == (0, 1)


def test_with_no_maze_a_simulator_generates_one_with_an_exit():
    assert api.run("ideal", find_exit=True).exits


def test_the_saved_map_and_the_journal_run_as_any_other(xagu, file, tmp_path):
    saved, journal = tmp_path / "found.txt", tmp_path / "run.jsonl"
    xagu("run", file(MAZE), "--find-exit", "--save-map", saved, "--journal", journal)
    assert load(saved) == read_journal(journal).mapped == maze_of(MAZE)
    for arguments in ([saved], ["--race", journal], ["--resume", journal], ["--race", saved]):
        assert xagu("run", *arguments, "--json").json["route"][-1] == [0, 1]


def test_a_maze_with_no_exit_ends_with_status_1_and_cannot_be_resumed(xagu, file, tmp_path):
    journal = tmp_path / "run.jsonl"
    run = xagu("run", file(CLOSED), "--find-exit", "--journal", journal)
    assert (run.status, "No exit" in run.out, " G " in run.out) == (1, True, False)
    assert "found no exit" in xagu("run", "--resume", journal).refusal


def test_the_map_of_a_maze_with_no_exit_is_given_no_goal(xagu, file, tmp_path):
    saved, journal, still = (tmp_path / name for name in ("map.txt", "run.jsonl", "run.svg"))
    xagu("run", file(CLOSED), "--find-exit", "--save-map", saved, "--journal", journal)
    xagu("report", journal, still)
    assert saved.read_text() == CLOSED
    assert ">G<" not in still.read_text()


def test_a_drawing_with_only_an_entrance_is_asked_for_its_start_alone(xagu, file):
    assert "mark its cell S" in xagu("run", file(CLOSED.replace("S", " ")), "--find-exit").refusal


def test_reports_number_the_cells_as_the_final_map_does(xagu, file, tmp_path):
    journal, table, still = (tmp_path / f"run.{ending}" for ending in ("jsonl", "csv", "svg"))

    def lines_drawn(*options):
        route = xagu("run", file(MAZE), *options, "--journal", journal, "--force", "--json")
        xagu("report", journal, still, "--force")
        return route.json["route"], re.findall(r'd="(.*)" style="stroke:#d21f1f', still.read_text())

    with_the_file = lines_drawn()
    assert lines_drawn("--find-exit") == with_the_file
    xagu("report", journal, table)
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    cells = [(int(row["x (cells)"]), int(row["y (cells)"])) for row in rows]
    assert (cells[0], cells[-1]) == ((2, 0), (0, 1))
    assert (-1, 1) in cells


@pytest.mark.parametrize("turn", Turn)
def test_a_found_map_races_in_a_drawing_that_lies_another_way(file, turn):
    def lopsided(text):  # MAZE has the same inner walls after a half turn
        return text.replace("|       | S |", "|         S |")

    drawn = maze_of(lopsided(MAZE)).turned(turn)
    assert drawn.start.heading == turn
    found = file(lopsided(UNSEEN_ENTRANCE), "found.txt")
    request = RunRequest(Target(), drawn, map_file=found, explore=False)
    assert not [*request.first_map.walls.differences(drawn.walls)]
    route = request.execute()[0].result.route
    assert (len(route), {route[-1]}) == (4, drawn.goal)


def test_a_map_is_not_turned_for_a_run_from_the_exit_to_the_entrance(xagu, file):
    forward = "+---+---+   +\n|       | G |\n+---+   +   +\n| S         |\n+   +---+---+\n"
    backward = file(forward.translate(str.maketrans("SG", "GS")), "backward.txt")
    assert xagu("run", backward, "--race", file(forward)).status == 0


def test_an_unseen_side_behind_the_start_is_not_called_a_wall(xagu, file):
    assert "in line with the entrance" in start_position(maze_of(UNSEEN_ENTRANCE))
    assert "whether the south wall of (2,0)" in xagu("maze", "check", file(UNSEEN_ENTRANCE)).out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--goal", "1,1"], "cannot go with --goal"),
        (["--race", "map.txt"], "leave out --find-exit"),
        (["--algorithm", "mouse"], "cannot go with --find-exit"),
        (["classroom", "--port", "loop://", "--robot", "kit"], "maps the maze itself"),
    ],
)
def test_what_would_tell_the_robot_of_the_maze_is_refused(xagu, arguments, words):
    assert words in xagu("run", "--find-exit", *arguments).refusal


@pytest.mark.parametrize("planner", ["right-hand", "left-hand", "flood", "ane.py"])
def test_a_planner_that_knows_nothing_of_exits_finds_one(xagu, file, planner):
    planner = file(PUPILS[planner], planner) if planner in PUPILS else planner
    assert xagu("run", file(MAZE), "--find-exit", "--planner", planner).status == 0


@pytest.mark.parametrize(
    ("event", "damage"),
    [("resized", {"size": [0, 9]}), ("resized", {"shift": [9, 9]}), ("found", {"goal": [[7, 7]]})],
)
def test_a_journal_whose_map_cannot_be_is_refused(xagu, file, tmp_path, event, damage):
    journal = tmp_path / "run.jsonl"
    xagu("run", file(MAZE), "--find-exit", "--journal", journal)
    records = map(json.loads, journal.read_text().splitlines())
    journal.write_text(
        "\n".join(json.dumps(r | damage if r["event"] == event else r) for r in records)
    )
    assert "names no part of this maze" in xagu("run", "--race", journal).refusal


def test_the_live_view_grows_with_the_map_and_has_no_goal_until_one_is_found():
    first, screens = start_cell_alone(Heading.NORTH), []
    view = RunView("title", first.course._replace(goal=frozenset()), first.walls)

    def listen(seconds, event):
        view(seconds, event)
        if type(event).__name__ in ("Resized", "Found"):
            console = Console(file=io.StringIO(), width=80, height=24)
            console.print(view)
            screens.append(console.file.getvalue())

    RunRequest(Target(), maze_of(MAZE), find_exit=True).execute(
        viewer=lambda _: nullcontext(listen)
    )
    assert not any(" G " in screen for screen in screens[:-1])
    assert "0 | .   . | S |" in screens[-1]


@pytest.mark.slow
def test_the_measured_cell_is_reported_and_must_suit_a_resumed_map(xagu, file, tmp_path):
    journal, physics = tmp_path / "run.jsonl", ["--sim", "physics", "--json"]
    facts = xagu("run", file(MAZE), *physics, "--journal", journal).json
    assert facts["cell_mm"] == pytest.approx(read_journal(journal).cell.cell_mm, abs=1)
    records = map(json.loads, journal.read_text().splitlines())
    larger = (r | {"cell_mm": 400} if r["event"] == "measured" else r for r in records)
    journal.write_text("\n".join(map(json.dumps, larger)))
    assert "made in cells of 400 mm" in xagu("run", "--race", journal, *physics).json["fault"]
