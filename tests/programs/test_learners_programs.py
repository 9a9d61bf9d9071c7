"""Learners' programs, with the commands of Karel and Reeborg, on Xagu's robots."""

import io
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from samples import FOLLOWER
from xagu import karel
from xagu.errors import Interrupted
from xagu.maze.formats import load
from xagu.mission.debugging import holding_terminal, lend_terminal
from xagu.mission.events import Loaded, Printed, Stepped
from xagu.programs import mistakes
from xagu.programs.learner import learners_program
from xagu.programs.loops import LoopDetector
from xagu.session.request import RunRequest
from xagu.session.target import Target
from xagu.views.live import RunView

LESSON = Path(__file__).parents[2] / "examples/lesson"
ISLAND = LESSON / "island.txt"
LIBRARY = "#####\n# Library Code is below.\n#####\n"


@pytest.fixture
def run(file):
    """Run a program's source on `tabletop`, and return the result and the events."""

    def run(source, maze="tabletop", **options):
        events = []

        watcher = nullcontext(lambda seconds, event: events.append(event))
        program = learners_program(file(source, "pupil.py"), **options)
        (result, _), _ = RunRequest(Target(), maze, program=program).execute(lambda _: watcher)
        return result, events

    return run


def prints(events):
    return [event.text for event in events if isinstance(event, Printed)]


@pytest.mark.parametrize(
    "where",
    [(), pytest.param(("--sim", "physics", "--world", "cardboard"), marks=pytest.mark.slow)],
    ids=["ideal", "physics"],
)
@pytest.mark.parametrize(
    ("name", "maze", "outcome", "words"),
    [
        ("1_until_the_wall", "tabletop", "no_path", "I drove 2 cells."),
        ("2_right_hand_rule", "tabletop", "arrived", "I am in the goal."),
        ("2_right_hand_rule", ISLAND, "looped", "going in circles"),
        ("3_backtracking", ISLAND, "arrived", "The stack holds"),
    ],
)
def test_the_lesson_goes_as_its_page_says(xagu, where, name, maze, outcome, words):
    program = LESSON / f"{name}.py"
    done = xagu("run", maze, "--program", program, "--robot", "elegoo-v4", "--json", *where)
    assert (done.json["outcome"], done.json["contacts"]) == (outcome, 0)
    assert words in done.err


def test_backtracking_says_when_there_is_no_way(run, file):
    shut = file(ISLAND.read_text().replace("+   +   +---+", "+   +---+---+"))
    result, events = run((LESSON / "3_backtracking.py").read_text(), shut)
    assert (result.outcome, prints(events)[-1]) == ("no_path", "There is no way to the goal.")


def test_python_runs_a_file_that_imports_the_commands():
    command = [sys.executable, LESSON / "2_right_hand_rule.py", "tabletop"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.count("I am in the goal.") == 1
    assert "| S |" in done.stdout
    assert "Arrived" in done.stdout


def test_a_command_outside_a_program_says_how_to_run_one():
    with pytest.raises(RuntimeError, match="xagu run --program"):
        karel.move()


@pytest.mark.parametrize(
    ("source", "outcome", "words"),
    [
        ("move()\nmove()\nmove()", "fault", "line 3: move() would drive into a wall"),
        ("def go():\n    mvoe()\ngo()", "fault", "line 2: There is nothing called mvoe. Did you "),
        ("turnLeft()", "fault", "Did you mean turn_left?"),
        ("move()\nturn_left", "fault", "line 2: turn_left is named but not called"),
        ("while not at_goal:\n    move()", "fault", "line 1: at_goal is named but not called"),
        ("paint_corner('plaid')", "fault", "There is no colour 'plaid'"),
        ("input('Name?')", "fault", "Nobody can answer input() here. Remove it, or use `xagu run`"),
        ("move(2)", "fault", "move() drives one cell, and takes no number."),
        ("turn_left(90)", "fault", "line 1: turn_left() takes nothing between its brackets."),
        ("repeat '2':\n    move()", "fault", "line 1: This needs a number, but was given text."),
        ("def f():\n    f()\nf()", "fault", "line 2: This function keeps calling itself"),
        ("from library import hop", "fault", "line 1: This imports something that is not in the"),
        ("build_wall()\nmove()", "fault", "line 2: move() would drive into a wall"),
        ("def move(): pass\n" + FOLLOWER, "fault", "line 7: This move() is not the robot's"),
        ("def at_goal():\n    print('?')\n" + FOLLOWER, "fault", "defined in pupil.py, line 1,"),
        ("# To do", "no_path", "line 1: The program ended here"),
        ("move()\nmove()", "no_path", "line 2: The program ended here, with the robot in (0,2)"),
        ("move()\ndone()\nmove()", "no_path", "line 2: The program ended here"),
        ("def solve():\n    move()", "no_path", "It defines solve(), but never calls it."),
        ("while True:\n    turn_left()", "looped", "line 2: This loop never ends, and the robot"),
        ("while True:\n    print(1)", "looped", "the robot never moves"),
        ("import random\nwhile True:\n    turn_left()", "looped", "after 120 turns, as the robot"),
        pytest.param("while 1:\n    pass", "looped", "never moves", marks=pytest.mark.slow),
        (
            "while True:\n    try:\n        turn_left\n    except:\n        pass",
            "fault",
            "line 3: turn_left is named",
        ),
    ],
)
def test_a_mistake_is_explained_with_its_line(run, source, outcome, words):
    result, _ = run(source)
    message = result.fault or result.reason
    assert (result.outcome, message[:9]) == (outcome, "pupil.py,")
    assert words in message


def test_empty_commands_in_another_file_are_named(run, file):
    file("\ndef at_goal():\n    'For the editor.'\n    return False", "quiet.py")
    result, _ = run("from quiet import at_goal\n" + FOLLOWER)
    assert "line 2: This at_goal() is not the robot's" in result.fault
    assert "quiet.py, line 2" in result.fault


@pytest.mark.slow
def test_a_program_that_computes_for_long_reports_its_line(run):
    _, events = run("n = 0\nwhile n < 510_000:\n    n += 1\n" + "pass\n" * 30)
    assert Stepped(3) in events


def test_a_robot_that_would_hit_a_wall_does_not_move(xagu, file):
    program = file("turn_right()\nmove()", "pupil.py")
    report = xagu("run", "tabletop", "--program", program, "--sim", "physics", "--json").json
    assert (report["trail"], report["contacts"], report["causes"]) == ([[0, 0]], 0, ["other"])


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("move()\nif at_goal()\n    done()", "pupil.py, line 2: This line needs a colon"),
        ("while True:\nmove()", "line 2: This line must be indented"),
        ("My first maze\nmove()", "invalid syntax. If it is a note, begin it with #."),
        ("move()\n\0", "plain text"),
        ("break", "line 1: Python cannot read this line"),
    ],
)
def test_a_file_that_python_cannot_read_is_refused_before_the_robot_moves(
    xagu, file, source, words
):
    done = xagu("run", "--program", file(source, "pupil.py"))
    assert (done.status, done.out) == (2, "")
    assert words in done.err


@pytest.mark.parametrize(
    ("right", "wrong", "ending"),
    [
        ("elif", "else if", "Python's word for else if is elif."),
        ("elif", "else", "For another condition, use elif."),
        ("while", "While", "must be in small letters."),
        ("    else:", "    else", "needs a colon (:) at its end."),
        ("    elif", "    move()\n    elif", "all lines between must be indented."),
        ("    else", "    move()\n    else", "all lines between must be indented."),
        ("turn_left()", "print(\u201cleft\u201d)", "Type them again as straight ones."),
        ("front_is_clear()", "front_is_clear() = True", "instead of '='?"),
        ("front_is_clear()", "the front is clear", "invalid syntax."),
    ],
)
def test_the_advice_on_a_line_that_python_cannot_read_fits_the_mistake(right, wrong, ending):
    with pytest.raises(SyntaxError) as raised:
        mistakes.parse(FOLLOWER.replace(right, wrong))
    assert mistakes.explain_syntax(raised.value).endswith(ending)


def test_a_program_given_as_the_maze_is_refused_with_the_option_for_it(xagu, file):
    assert "give it to --program" in xagu("run", file(FOLLOWER, "pupil.py")).refusal


def test_a_silent_program_is_stopped(run, monkeypatch):
    monkeypatch.setattr("xagu.programs.learner.SILENT_S", 0.3)
    result, _ = run("import time\nmove()\ntime.sleep(600)")
    assert "did nothing" in result.fault


def test_circles_are_named_after_one_lap_even_if_the_program_counts_its_steps(run):
    counting = "steps = 0\n" + FOLLOWER + "    steps = steps + 1\n    print('step', str(steps))"
    result, _ = run(counting, ISLAND)
    assert result.outcome == "looped"
    assert len(result.trail) < 2 * 14


LAPS = "    move()\n    turn_around()\n    move()\n    turn_around()\n"


@pytest.mark.parametrize(
    "dawdling",
    [
        "for same in [1, 1, 1, 1]:\n" + LAPS,
        "laps = 0\nwhile laps < 4:\n    laps += 1\n" + LAPS,
        "left = iter([1, 1, 1, 0])\nwhile next(left):\n" + LAPS,
        "def more(n=[]):\n    n.append(1)\n    return len(n) < 4\nwhile more():\n" + LAPS,
        "import random\nrandom.seed(1)\nwhile random.random() < 0.9:\n" + LAPS,
        "put_beeper()\nput_beeper()\nput_beeper()\nwhile beepers_present():\n    pick_beeper()\n"
        + LAPS,
        "repeat 9:\n    front_is_clear()\n    print('\\n\\n')\n",
        "def more(*, n=[]):\n    n.append(1)\n    return len(n) < 4\nwhile more():\n" + LAPS,
        "def make(n):\n    return lambda: n.pop()\nmore = make([0, 1, 1, 1])\nwhile more():\n"
        + LAPS,
        "def lap(same):\n" + LAPS + "list(map(lap, [1, 1, 1]))\n",
        "n = 0\nwhile True:\n" + LAPS + "    n += 1\n    try:\n        print('abcd'[n])\n"
        "    except IndexError:\n        break\n",
        "for x in range(40):\n    for y in range(40):\n        position_here()\n",
    ],
    ids=[
        *("for", "count", "iterator", "default", "random", "beepers", "looking"),
        *("keyword", "closure", "map", "error", "planning"),
    ],
)
def test_a_program_that_repeats_itself_and_then_goes_on_is_not_stopped(run, dawdling):
    assert run(dawdling + FOLLOWER)[0].outcome == "arrived"


def test_a_global_count_is_seen_in_a_main_that_xagu_calls(run):
    main = "global laps\nwhile laps < 4:\n    laps += 1\n" + LAPS + FOLLOWER
    assert run("laps = 0\ndef main():\n" + indent(main, "    "))[0].outcome == "arrived"


@pytest.mark.parametrize(
    ("source", "repeats"),
    [
        ("import time\ntime.sleep(1)", True),
        ("from time import sleep", True),
        ("import time\ntime.time()", False),
        ("import time as t\nt.time()", False),
        ("from time import monotonic", False),
        ("import sys\nsys.stdin.readline()", False),
    ],
)
def test_a_program_that_reads_the_clock_or_the_keyboard_is_never_proved_endless(source, repeats):
    loops = LoopDetector(mistakes.parse(source), ())
    assert [loops.lap([], "world", moves) for moves in (0, 4)] == [None, 4 if repeats else None]


def test_a_built_wall_is_seen_whichever_way_the_robot_faces(run):
    look = "print(wall_on_left(), wall_in_front(), wall_on_right())\nturn_left()\n"
    source = "move()\nmove()\nturn_right()\nmove()\nturn_around()\n" + look + "turn_right()\n"
    _, events = run(source + "build_wall()\n" + look * 4)
    assert [[word == "True" for word in line.split()] for line in prints(events)] == [
        [0, 0, 1],
        *([0, 1, 1], [1, 0, 1], [1, 1, 0], [1, 1, 1]),
    ]


def test_reeborgs_objects_are_beepers(run):
    _, events = run("put('star')\nprint(object_here('star'))\ntake()\nprint(object_here())")
    assert prints(events) == ["['star']", "[]"]


def test_a_library_beside_the_program_may_use_repeat(run, file):
    file("def twice():\n    repeat 2:\n        move()", "library.py")
    assert run("from library import twice\ntwice()")[0].trail[-1] == (0, 2)


def test_a_saved_library_keeps_its_line_numbers(run):
    result, _ = run("import library\nlibrary.hop()\n" + LIBRARY + "def hop():\n    mvoe()")
    assert result.fault.startswith("pupil.py, line 7: There is nothing called mvoe")


@pytest.mark.parametrize(
    "source",
    [
        FOLLOWER.replace("    ", "\xa0" * 4),
        "def turn_right():\n    repeat 3:\n        turn_left()\n" + FOLLOWER,
        "from library import turn_right\nthink(0)\n" + FOLLOWER,
        "from karel.stanfordkarel import *\ndef main():\n"
        + "".join("    " + line for line in FOLLOWER.splitlines(keepends=True)).replace(
            "not at_goal", "no_beepers_present"
        )
        + "if __name__ == '__main__':\n    run_karel_program('Maze')",
        "def main():\n" + "".join("    " + line for line in FOLLOWER.splitlines(keepends=True)),
        "while not at_goal():\n    turn_right()\n    while True:\n        try:\n"
        "            move()\n            break\n        except WallCollisionError:\n"
        "            turn_left()",
        "from library import solve\nsolve()\n" + LIBRARY + "def solve():\n" + indent(FOLLOWER, " "),
        FOLLOWER + LIBRARY + "an unused, unfinished library",
        "sound(True)\npause()\nset_max_nb_steps(9)\n" + FOLLOWER.replace("at_goal", "object_here"),
        "def at_goal():\n    return position_here() == (3, 2)\n" + FOLLOWER,
    ],
    ids=[
        *("pasted", "repeat", "library", "karel", "main", "caught"),
        *("saved", "unimported", "settings", "redefined"),
    ],
)
def test_programs_of_karel_and_reeborg_run_unchanged(run, source):
    result, _ = run(source)
    assert (result.outcome, result.reason, result.trail[-1]) == ("arrived", None, (3, 2))


def test_each_question_is_answered_from_where_the_robot_faces(run):
    asked = (
        "print(front_is_clear(), left_is_clear(), right_is_clear(), front_is_blocked(),"
        " left_is_blocked(), right_is_blocked(), wall_in_front(), wall_on_left(), wall_on_right(),"
        " facing_north(), facing_east(), facing_south(), facing_west())\n"
    )
    turns = ["", "turn_right()\n", "turn_around()\n", "turn_left()\n"]
    _, events = run("".join(turn + asked for turn in turns))
    bits = [
        line.replace("True", "1").replace("False", "0").replace(" ", "") for line in prints(events)
    ]
    assert bits == ["1000110111000", "0101011010100", "0011101100001", "0001111110010"]


def test_a_program_that_would_drive_on_is_stopped_in_the_goal(run):
    endless = FOLLOWER.replace("not at_goal()", "True")
    result, _ = run(endless)
    assert (result.outcome, result.trail[-1]) == ("arrived", (3, 2))
    assert "would drive on" in result.reason
    assert len(run(endless, past_goal=True)[0].trail) > len(result.trail)


def test_a_program_in_a_league_comes_home_and_races_as_a_planner_does(run):
    program, _ = run(FOLLOWER, then_races=True)
    (planner, _), _ = RunRequest(Target(), "tabletop", planner="right-hand").execute()
    assert (program.trail, program.route) == (planner.trail, planner.route)
    assert program.race_s == pytest.approx(planner.race_s)


def test_the_events_hold_the_source_its_lines_and_its_prints(run):
    source = "repeat 2:\n    move()\nprint('a', end='')\nprint('b\\nc', end='')"
    _, events = run(source.replace("\n", "\r\n"))
    assert Loaded("pupil.py", source) in events
    assert [e.line for e in events if isinstance(e, Stepped)] == [1, 2, 1, 2, 1, 3, 4]
    assert prints(events) == ["ab", "c"]


def test_a_breakpoint_opens_the_debugger_and_is_ignored_where_nobody_can_answer(run):
    source, typed = "secret = 41\nbreakpoint()\n" + FOLLOWER, ["p secret + 1\n"] * 2 + ["c\n"]
    result, events = run(source, ask=lambda prompt: typed.pop(0), can_debug=True)
    assert (result.outcome, prints(events).count("42")) == ("arrived", 2)
    assert isinstance([e for e in events if isinstance(e, Stepped | Printed)][-1], Stepped)
    assert run(source)[0].outcome == "arrived"


def test_the_marked_line_follows_the_debugger_and_quitting_it_interrupts_the_run(run):
    typed = ["n\n", "n\n", "q\n"]
    source = "breakpoint()\nmove()\nmove()\nturn_right()"
    result, events = run(source, ask=lambda prompt: typed.pop(0), can_debug=True)
    assert [e.line for e in events if isinstance(e, Stepped)] == [1, 2, 3, 4]
    assert isinstance(result.failure, Interrupted)


def test_the_live_view_offers_no_keys_while_a_prompt_has_the_keyboard():
    maze, console = load("tabletop"), Console(file=io.StringIO(), width=80, height=24)
    view = RunView("title", maze.course, maze.walls)
    view(0, Loaded("p.py", FOLLOWER))
    view.can_step = True
    with holding_terminal(nullcontext):
        console.print(view)
        lend_terminal()
        console.print(view)
    assert console.file.getvalue().count("Space: stop") == 1


@pytest.mark.parametrize("columns", [40, 100])
def test_the_live_view_marks_the_line_and_shows_prints_as_text(columns):
    maze = load("tabletop")
    view = RunView("title", maze.course, maze.walls)
    for event in Loaded("p.py", FOLLOWER), Stepped(4), Printed("[red]\x1b[2Jhello"):
        view(0, event)
    console = Console(file=io.StringIO(), width=columns, height=24)
    console.print(view)
    screen = console.file.getvalue()
    assert "> 4         move()" in screen
    assert "print: [red] [2Jhello" in screen
    assert len(screen.splitlines()) < 24


@given(st.text("ab(): \n\t3repeat=#'", max_size=30))
def test_any_text_is_a_program_or_a_syntax_error_with_advice(source):
    try:
        tree = mistakes.parse(source)
    except SyntaxError as error:
        assert mistakes.explain_syntax(error).endswith(".")
    else:
        assert all(line <= source.count("\n") + 1 for line in mistakes.uncalled_functions(tree))
