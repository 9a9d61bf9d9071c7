"""What a replay is given of a learner's program."""

from inspect import getmodule

import pytest

from samples import FOLLOWER
from xagu.mission.journal import read_journal
from xagu.views.report.digest import digest


@pytest.fixture
def replay(xagu, file, tmp_path):
    def replay(source, command=("run", "--journal", tmp_path / "run.jsonl")):
        xagu(*command, "tabletop", "--program", file(source, "pupil.py"))
        return digest(read_journal(next(tmp_path.glob("*.jsonl"))))

    return replay


def test_a_replay_has_the_source_and_each_line_and_print_in_order(replay):
    run = replay(source := "print('go')\nmove()\nprint(2)\n")
    assert [row[1:] for row in run["rows"]["sources"]] == [["pupil.py", source]]
    assert [row[1:] for row in run["rows"]["steps"]] == [[1], [1, "go"], [2], [3], [3, "2"]]
    assert run["ending"]["headline"] == "Stopped short"
    assert run["ending"]["words"].startswith("pupil.py, line 3: ")


def test_the_line_of_a_mistake_is_the_last_and_comes_once(replay):
    steps = replay("def go():\n  move()\nturn_left()\ngo()")["rows"]["steps"]
    assert [line for _, line in steps] == [1, 3, 4, 2]


def test_no_line_is_marked_once_xagu_takes_over_to_race(replay, tmp_path):
    run = replay(FOLLOWER + "mvoe()", ("bench", "--journals", tmp_path))
    assert run["rows"]["steps"][-1] == [run["rows"]["phases"][1][0], 0]
    assert run["ending"]["headline"] == "Arrived"
    assert run["ending"]["words"].startswith("pupil.py, line 9: There is nothing called mvoe")


def test_a_long_run_keeps_only_its_last_lines(replay, monkeypatch):
    monkeypatch.setattr(module := getmodule(digest), "MOST_STEPS", 5)
    monkeypatch.setattr(module, "EVENTS_AN_UPDATE", 20)
    run = replay(FOLLOWER + "print('last')")
    steps = run["rows"]["steps"]
    assert (len(steps), steps[-1][1:], run["stepsFromS"]) == (5, [9, "last"], steps[0][0])
