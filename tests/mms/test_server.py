"""Users' mms programs on Xagu's robots."""

import shlex
import sys
from pathlib import Path

import pytest

from samples import DRAWING
from xagu.mission.journal import read_journal

FLOOD_FILL = Path(__file__).parents[2] / "examples/mms_flood_fill.py"
PRELUDE = """
import sys, time
def ask(command):
    print(command, flush=True)
    return input()
"""
FOLLOWER = """
while True:
    if ask("wallLeft") == "false":
        ask("turnLeft")
    while ask("wallFront") == "true":
        ask("turnRight")
    ask("moveForward")
"""
DIAGONAL = """
for command in "moveForwardHalf 3", "turnRight45", "moveForwardHalf":
    ask(command)
"""
STAIRS = """
+---+---+---+---+
|   |   |     G |
+---+---+   +---+
|   |       |   |
+---+   +---+---+
|       |   |   |
+   +---+---+---+
| S |   |   |   |
+---+---+---+---+
"""
SEARCH_AND_RACE = """
def do(*commands):
    for command in commands:
        assert ask(command) == "ack", command
do("moveForward", *["turnRight", "moveForward", "turnLeft", "moveForward"] * 2)
do("turnRight", "moveForward", "ackReset")
do("moveForwardHalf", "turnRight45", "moveForwardHalf 5", "turnRight45", "moveForwardHalf")
"""


@pytest.fixture
def program(xagu, file):
    def run(code, *options, maze=None):
        command = shlex.join([sys.executable, str(file(PRELUDE + code, "my algorithm.py"))])
        return xagu("run", maze or file(DRAWING), "--algorithm", command, "--json", *options)

    return run


@pytest.mark.parametrize("sim", ["ideal", "physics"])
@pytest.mark.parametrize("robot", ["kit", "ukmarsbot"])
@pytest.mark.parametrize("code", [FOLLOWER, FLOOD_FILL.read_text()], ids=["follower", "flood fill"])
def test_unchanged_programs_reach_the_goal(program, sim, robot, code):
    report = program(code, "--sim", sim, "--robot", robot, "--goal", "1,1", "--goal", "2,1").json
    assert (report["outcome"], report["contacts"], report["trail"][-1]) == ("arrived", 0, [1, 1])


def test_a_gap_in_the_outer_wall_is_a_wall_to_a_program(program, file):
    gapped = file(DRAWING.replace("| S ", "  S "), "gapped.txt")
    code = """
assert ask("wallBack") == "true"
ask("turnRight"), ask("turnRight")
assert (ask("wallFront"), ask("moveForward")) == ("true", "crash")
"""
    assert program(code + FOLLOWER, maze=gapped).json["outcome"] == "arrived"


@pytest.mark.parametrize("sim", ["ideal", "physics"])
def test_every_command_is_answered_as_mms_answers_it(program, sim):
    script = [
        ("mazeWidth", "4"),
        ("nonsense\nmazeWidth 3\nsetWall 0 0 w\n\ngetStat nothing\nmazeHeight", "3"),
        ("wallFront", "false"),
        ("wallBack", "true"),
        ("wallFrontLeft", "true"),
        ("getStat score", "2000"),
        ("getStat best-run-turns", "-1"),
        ("moveForward 0", "crash"),
        ("turnRight90", "ack"),
        ("moveForward", "crash"),
        ("turnLeft", "ack"),
        ("moveForward 5", "crash"),
        ("wallBack 3", "false"),
        ("wallBack 5", "true"),
        ("turnRight", "ack"),
        ("moveForwardHalf 2", "ack"),
        ("getStat total-distance", "12"),
        ("getStat total-effective-distance", "8"),
        ("getStat current-run-turns", "1"),
        ("wasReset", "false"),
        ("ackReset", "ack"),
        ("wallRight", "true"),
    ]
    result = program(f"for c, a in {script}:\n    assert ask(c) == a, c", "--sim", sim)
    assert (result.status, result.json["contacts"]) == (1, 0)
    assert result.json["trail"] == [[0, 0], [0, 1], [0, 2], [1, 2], [0, 2], [0, 1], [0, 0]]
    assert "ended before it reached the goal" in result.err


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (DIAGONAL, "160 mm wide, and only 130 mm fits between the posts"),
        ('ask("wallFront 5")', "out of sight"),
        ('ask("moveForward"); sys.exit("oh dear")', "died with exit status 1"),
        ('ask("moveForward"); time.sleep(600)', "hung"),
        ('while True: print("mazeWidth")', "keeps asking and never moves"),
        ('while True: ask("wallFront")', "keeps asking and never moves"),
    ],
)
def test_a_program_that_cannot_go_on_ends_the_run_with_the_reason(
    program, monkeypatch, code, words
):
    if words.startswith(("hung", "keeps")):
        monkeypatch.setattr("xagu.mms.server.HANG_S", 1)
    result = program(code)
    assert (result.status, result.json["outcome"]) == (3, "fault")
    assert (words in result.err, result.json["causes"]) == (True, ["other"])


@pytest.mark.parametrize("sim", ["ideal", "physics"])
def test_a_race_by_half_steps_is_driven_as_a_diagonal(program, file, tmp_path, sim):
    journal = tmp_path / "j.jsonl"
    options = ("--robot", "ukmarsbot", "--sim", sim, "--past-goal", "--journal", journal)
    report = program(SEARCH_AND_RACE, *options, maze=file(STAIRS)).json
    assert (report["outcome"], report["contacts"]) == ("arrived", 0)
    assert report["trail"][-7:] == report["route"]
    events = list(read_journal(journal).events)
    last = max(n for n, e in enumerate(events) if e["event"] == "decided")
    sent = [e["command"]["type"] for e in events[last:] if e["event"] == "sent"]
    assert sent[:3] == ["Leg", "Segment", "Segment"]


@pytest.mark.parametrize("robot", ["kit", "ukmarsbot"])
def test_from_the_side_of_a_cell_a_program_is_answered_as_mms_answers(program, file, robot):
    script = [
        ("moveForwardHalf", "ack"),
        ("wallFront", "false"),  # the centre of the next cell
        ("wallFront 2", "true"),
        ("wallLeft", "true"),  # a post
        ("wallFrontLeft", "true"),
        ("wallFrontRight", "false"),
        ("turnLeft45", "ack"),
        ("moveForwardHalf", "crash"),
        ("turnRight45", "ack"),
        ("moveForwardHalf 3", "crash"),
        ("turnRight45", "ack"),
        ("moveForward", "crash"),  # from a centre, at a post
        ("turnRight45", "ack"),
        ("moveForward", "ack"),
    ]
    code = f"for c, a in {script}:\n    assert ask(c) == a, c"
    report = program(code, "--robot", robot, maze=file(STAIRS)).json
    assert (report["fault"], report["trail"]) == (None, [[0, 0], [0, 1], [1, 1]])


@pytest.mark.slow
def test_a_follower_round_an_island_is_stopped(program, file):
    assert (
        program(FOLLOWER, maze=file("0 0 0\n0 9 0\n0 0 0", "ring.txt")).json["outcome"] == "looped"
    )


def test_a_program_can_go_on_past_the_goal(program):
    code = 'ask("moveForward"); ask("moveForward")'
    assert program(code, "--goal", "0,1").json["trail"][-1] == [0, 1]
    assert program(code, "--goal", "0,1", "--past-goal").json["trail"][-1] == [0, 2]


def test_colours_and_text_reach_the_journal(program, tmp_path):
    program(
        'print("setColor 1 2 G\\nsetColor 9 9 G\\nsetText 0 1 a\\tb c 0123456789\\nclearAllColor")',
        *("--journal", tmp_path / "run.jsonl"),
    )
    notes = [e for e in read_journal(tmp_path / "run.jsonl").events if e["event"] == "noted"]
    assert [(e["cell"], e["value"]) for e in notes] == [
        ([1, 2], "G"),
        ([0, 1], "a?b c 0123"),
        ([1, 2], ""),
    ]


def test_no_shell_is_involved(xagu, tmp_path):
    xagu("run", "--algorithm", f"{shlex.quote(sys.executable)} -c pass; touch {tmp_path}/made")
    assert list(tmp_path.iterdir()) == []
    assert "cannot start" in xagu("run", "--algorithm", "no-such-program").refusal


@pytest.mark.slow
def test_bench_sets_a_program_beside_a_planner(xagu):
    command = shlex.join([sys.executable, str(FLOOD_FILL)])
    result = xagu("bench", "contest", "--algorithm", command, "--planner", "flood", "--json")
    assert (result.status, len(result.out.splitlines())) == (0, 2)
