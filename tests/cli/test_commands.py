import json

import pytest

from samples import DRAWING, MATRIX, WALLED_OFF, maze_of
from xagu.maze.formats import load


def test_run_with_no_arguments_drives_a_bundled_maze(xagu):
    result = xagu("run", "--json")
    assert (result.status, result.err) == (0, "")
    report = result.json
    assert (report["outcome"], report["size"], report["contacts"]) == ("arrived", [10, 8], 0)
    assert report["trail"][0] == report["trail"][-1] == report["route"][0] == [0, 0]
    assert 0 < report["robot_seconds"]["to_goal"] < report["robot_seconds"]["explore"]


def test_the_route_shows_without_colour(xagu, file):
    assert "0 | ^" not in xagu("solve", file(DRAWING)).out
    assert "2 | >   v | >   G |" in xagu("solve", file(DRAWING)).out
    assert xagu("solve", file(MATRIX), "--planner", "right-hand").out.startswith(
        "3 SS****##  \n2 ####**##  \n1 ....******\n0 ..######GG\n"
    )


def test_the_trace_counts_from_the_top_left(xagu, file):
    trace = xagu("solve", file("0 0 0\n0 1 1\n9 1 1"), "--trace").out.splitlines()
    assert trace[:5] == [
        "push (1,1,4)",
        "push (2,1,4)",
        "pop (2,1,4)",
        "push (2,1,7)",
        "push (1,2,6)",
    ]


@pytest.mark.parametrize("command", ["solve", "run"])
class TestEndings:
    def test_no_path_is_reported(self, xagu, file, command):
        result = xagu(command, file(WALLED_OFF))
        assert result.status == 1
        assert "No path: the goal (2,1) is unreachable" in result.out

    def test_a_follower_reports_its_loop(self, xagu, command):
        result = xagu(command, "contest", "--planner", "right-hand", "--json")
        assert (result.status, result.json["outcome"], result.json["route"]) == (1, "looped", None)
        assert "--planner backtrack" in result.err

    def test_a_walled_off_default_goal_points_to_the_option(self, xagu, file, command):
        centre_shut = "+-+-+-+\n|     |\n+ +-+ +\n| | | |\n+ +-+ +\n|     |\n+-+-+-+"
        assert "--goal X,Y" in xagu(command, file(centre_shut)).out
        assert xagu(command, file(centre_shut), "--goal", "2,2").status == 0


def test_run_names_a_squeeze_that_solve_slips_through(xagu, file):
    path = file("0 0 1\n0 1 0\n1 0 0")
    assert xagu("solve", path).status == 0
    result = xagu("run", path)
    assert result.status == 1
    assert "squeeze between two obstacles, from (1,2) to (2,1)" in result.out


def test_check_reports_walls_in_the_goal_and_goals_out_of_reach(xagu, file):
    split = xagu("maze", "check", file(DRAWING.replace("|   |           |", "|   |         G |")))
    assert split.status == 1
    assert "the north wall of (3,1) stands inside the goal" in split.out
    assert "(2,1) is unreachable" in xagu("maze", "check", file(WALLED_OFF)).out
    assert xagu("maze", "check", file(DRAWING)).status == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["solve", "[b]no\x1b[2Jsuch"], "cannot read [b]no\\x1b[2Jsuch"),
        (["solve"], "MAZE"),
        (["solve", "tabeltop"], "did you mean the bundled maze tabletop?"),
        (["solve", "tabletop", "--planner", "x"], "right-hand"),
        (["solve", "tabletop", "--start", "9,9"], "outside the 4x3 maze"),
        (["solve", "tabletop", "--goal", "here"], "X,Y"),
        (["run", "--robot", "nobody"], "ukmarsbot"),
        (["run", "--cell", "150"], "too small"),
        (["run", "--sim", "ideal", "--port", "x"], "--port"),
        (["run", "--robot", "kit", "--port", "x"], "--size"),
        (["run", "--sede", "1"], "--seed"),
        (["maze", "new", "--size", "257x3"], "256x256"),
        (["maze", "convert", "tabletop", "--to", "maz"], "16x16"),
    ],
)
def test_bad_input_gets_one_line(xagu, arguments, words):
    assert words in xagu(*arguments).refusal


def test_a_file_is_replaced_only_when_asked(xagu, file):
    path = file("mine")
    assert "--force" in xagu("maze", "new", path).refusal
    assert path.read_text() == "mine"
    assert xagu("maze", "new", path, "--force", "--size", "3x2").status == 0
    assert load(path).size == (3, 2)
    assert list(path.parent.iterdir()) == [path]


def test_convert_says_what_the_format_cannot_hold(xagu, file, tmp_path):
    result = xagu("maze", "convert", file(DRAWING), tmp_path / "out.num")
    assert load(tmp_path / "out.num").walls == maze_of(DRAWING).walls
    assert "--goal 3,2" in result.err


def test_bench_gives_a_line_a_run_whatever_the_jobs(xagu, file, tmp_path):
    file(DRAWING, "a.txt"), file(WALLED_OFF, "b.txt"), file("notes", "README.md")
    one, two = (xagu("bench", tmp_path, "--runs", 2, "--jobs", n, "--json") for n in (1, 2))
    rows = [json.loads(line) for line in two.out.splitlines()]
    assert one == two
    assert two.status == 1
    assert [(row["maze"][-5:], row["seed"], row["outcome"]) for row in rows] == [
        ("a.txt", 0, "arrived"),
        ("a.txt", 1, "arrived"),
        ("b.txt", 0, "no_path"),
        ("b.txt", 1, "no_path"),
    ]


def test_bench_goes_on_past_a_bad_file(xagu, file):
    result = xagu("bench", file("", "bad.txt"), "tabletop")
    assert result.status == 2
    assert "bad.txt: the file is empty" in result.err
    assert "arrived" in result.out
