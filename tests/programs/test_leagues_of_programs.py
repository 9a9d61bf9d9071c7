"""Learners' programs in `bench` and in leagues, beside planners."""

import csv
import os
from pathlib import Path

import pytest

from samples import FOLLOWER, PUPILS
from xagu.mission.journal import read_journal
from xagu.session.entries import Kind, entries_in, kind_of
from xagu.session.request import RunRequest
from xagu.session.target import Target

PLANNER = PUPILS["ane.py"]
ISLAND = Path(__file__).parents[2] / "examples/lesson/island.txt"


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        (FOLLOWER, Kind.PROGRAM),
        (FOLLOWER.encode("utf-16"), Kind.PROGRAM),
        ("while not at_goal\n  move", Kind.PROGRAM),
        ("move(", Kind.PROGRAM),
        ("Move()", Kind.PROGRAM),
        ("repeat 3:\n  forward()", Kind.PROGRAM),
        ("def main():\n  print(1)\nmain()", None),
        ("from xagu.karel import *\nmvoe()", Kind.PROGRAM),
        ("# class Mouse(Planner) comes next week\nmove()", Kind.PROGRAM),
        ("def toward_goal():\n  move()", Kind.PROGRAM),
        (PLANNER + "def turn_left(heading): pass", Kind.PLANNER),
        (PLANNER.replace("class ", "clas "), Kind.PLANNER),
        ("from _club import *\nclass Mine(Base):\n  way = turn_left", Kind.PLANNER),
        (PUPILS["broken.py"], Kind.PLANNER),
        ("from xagu.api import connect\nconnect().move()", None),
    ],
)
def test_a_files_kind_is_told_by_its_text_even_if_it_is_broken(file, source, kind):
    assert kind_of(file(source, "pupil.py")) is kind


def test_a_misspelt_program_among_programs_is_one_and_their_library_is_no_entry(file):
    unclear = file("mvoe(2)", "a.py")
    assert entries_in(unclear.parent) == {str(unclear): Kind.PLANNER}
    file(FOLLOWER, "b.py"), file("def turn_right(): turn_left()", "library.py")
    assert [*entries_in(unclear.parent).values()] == [Kind.PROGRAM] * 2


@pytest.mark.parametrize("option", ["--planner", "--program"])
def test_run_takes_either_kind_after_either_option(xagu, file, option):
    for source, races in (FOLLOWER, 0), (PLANNER, 1):
        ran = xagu("run", "tabletop", option, file(source, "pupil.py"), "--json").json
        assert (ran["outcome"], len(ran["races"])) == ("arrived", races)


def test_solve_says_what_to_type_for_a_program(xagu, file):
    refusal = xagu("solve", "tabletop", "--planner", program := file(FOLLOWER, "a.py")).refusal
    assert f"xagu run --program {program}" in refusal


@pytest.mark.slow
def test_a_league_ranks_both_kinds_and_says_where_and_why_each_failed(xagu, file, tmp_path):
    file(PLANNER, "planner.py"), file(PUPILS["broken.py"], "broken.py")
    file("print('chatter')\n" + FOLLOWER, "follower.py"), file("\nturn_left()", "short.py")
    table, journals = tmp_path / "league.csv", tmp_path / "journals"
    options = "--program", tmp_path, "--csv", table, "--journals", journals
    result = xagu("bench", "tabletop", ISLAND, *options)
    with table.open(encoding="utf-8-sig", newline="") as opened:
        rows = {row["entry"]: row for row in csv.DictReader(opened)}

    assert [*rows] == ["planner", "follower", "broken", "short"]
    follower = rows["follower"]
    assert (follower["tabletop"], follower["island.txt"]) == (follower["score"], "looped")
    assert float(follower["race (s)"]) < float(follower["search (s)"])
    assert follower["first trouble"] == f"in island.txt: {follower['trouble in island.txt']}"
    assert "broken.py: SyntaxError" in rows["broken"]["trouble in tabletop"]
    assert "follower: in island.txt: follower.py, line " in result.out
    assert "short: in tabletop, island.txt: short.py, line 2: The program ended" in result.out
    assert "stopped short stopped short" in " ".join(result.out.split())
    assert "chatter" not in result.out + result.err
    journal = read_journal(next(journals.glob("*-follower-tabletop.jsonl")))
    assert [e["text"] for e in journal.events if e["event"] == "printed"] == ["chatter"]


def test_a_bench_gives_each_mazes_result_and_a_bad_file_costs_only_its_own_runs(xagu, file):
    programs = "--program", file(FOLLOWER, "a.py"), "--program", file("move(", "b.py")
    result = xagu("bench", "tabletop", ISLAND, *programs, "--planner", "flood", "--jobs", 1)
    lines = [line.split() for line in result.out.splitlines()]
    assert (result.status, "b.py, line 1" in result.err) == (2, True)
    assert "a.py, line " in result.out and "going in circles" in result.out
    assert ["maze", "flood", "a"] in lines
    assert [line[-1] for line in lines if line[:1] == ["island.txt"]] == ["looped"]


@pytest.mark.parametrize("robot", ["kit", "ukmarsbot", "elegoo-v4"])
def test_a_leagues_simulator_skips_heartbeats_and_keeps_the_times(tmp_path, robot):
    def run(name, **options):
        request = RunRequest(Target(**options), "tabletop", robot=robot, journal=tmp_path / name)
        (result, _), path = request.execute()
        return result, sum(event["event"] == "polled" for event in read_journal(path).events)

    (usual, polls), (quick, fewer) = run("a.jsonl"), run("b.jsonl", fast_forward=True)
    assert (quick.trail, quick.route, fewer < polls) == (usual.trail, usual.route, True)
    assert [quick.explore_s, quick.race_s] == pytest.approx([usual.explore_s, usual.race_s], 0.02)


def test_a_long_loop_that_counts_or_waits_for_the_clock_is_not_endless(xagu, file):
    def outcome(source):
        return xagu("run", "tabletop", "--program", file(source, "a.py"), "--json").json["outcome"]

    assert outcome("n = 0\nwhile n < 200_000:\n  n += 1\n" + FOLLOWER) == "arrived"
    waits = (
        "import time\nend = time.process_time() + 0.1\nwhile time.process_time() < end:\n  pass\n"
    )
    assert outcome(waits + FOLLOWER) == "arrived"


@pytest.mark.posix
@pytest.mark.slow
def test_ctrl_c_in_a_league_ends_a_program_that_hangs(xagu, file, tmp_path, monkeypatch):
    os.mkfifo(fifo := tmp_path / "pid")
    hangs = f"with open({str(fifo)!r}, 'w') as f: f.write(str(os.getpid()))\ntime.sleep(60)"
    file(f"import os, time\n{hangs}\nmove()", "hangs.py"), file(FOLLOWER, "quick.py")
    pids = []

    def interrupt_once_it_hangs(pipes):
        pids.append(int(fifo.read_text()))
        raise KeyboardInterrupt

    monkeypatch.setattr("xagu.session.bench.wait", interrupt_once_it_hangs)
    assert xagu("bench", "tabletop", "--program", tmp_path, "--jobs", 2).status == 130
    with pytest.raises(ProcessLookupError):
        os.kill(pids[0], 0)
