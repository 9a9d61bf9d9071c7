"""The API as it is used at a prompt or in a notebook."""

import ast
import gc
import json
import subprocess
import sys
from itertools import count
from pathlib import Path
from textwrap import indent
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from samples import ELBOW, KIT, maze_of
from xagu import api
from xagu.api import Heading, Wall
from xagu.mission.journal import read_journal
from xagu.session import target
from xagu.session.options import in_keywords
from xagu.session.recording import journals_folder
from xagu.session.simulation import Simulation

EXAMPLES = Path(__file__).parents[1] / "examples"
MAZE = maze_of(ELBOW)
CORRIDOR = "+---+\n| G |\n+   +\n|   |\n+   +\n|   |\n+   +\n| S |\n+---+\n"


def last_event(journal):
    return json.loads(Path(journal).read_text().splitlines()[-1])


@pytest.fixture
def com3(monkeypatch):
    """Make each name a real port, which one connection at a time can hold. Return those held."""
    held = set()

    def open_port(name, baud):
        name = name.replace("auto", "COM3")
        assert name not in held, "busy"
        held.add(name)
        port = Simulation(KIT).open(MAZE)
        port.name, port.close = name, lambda: held.discard(name)
        return port

    monkeypatch.setattr(target, "open_port", open_port)
    return held


def test_a_closed_robot_says_so_and_keeps_its_map():
    robot = api.connect("ideal", MAZE)
    assert (robot.move(), robot.closed) == (1, False)
    robot.close()
    robot.close()
    for call in robot.move, robot.wall, robot.ranges_mm, robot.battery_volts:
        with pytest.raises(api.RobotFault, match="the robot is closed; put it in its start cell"):
            call()
    assert (robot.closed, robot.trail) == (True, [(0, 0), (0, 1)])
    assert repr(robot).endswith("cell: (0,1), heading: NORTH, closed")


def test_a_discarded_robot_frees_its_port_at_once(com3):
    gc.disable()
    try:
        robot = api.connect("COM3", MAZE, robot="kit")
        robot.move()
        assert com3 == {"COM3"}
        del robot
        assert not com3
    finally:
        gc.enable()
    (journal,) = journals_folder().iterdir()
    assert last_event(journal)["event"] == "ended"


@pytest.mark.slow
def test_a_robot_is_closed_when_python_exits(tmp_path):
    code = "from xagu.api import *; robot = connect('ideal', journal='j.jsonl'); robot.move(); 1/0"
    said = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True).stderr
    assert said.endswith(b"division by zero\n")
    assert last_event(tmp_path / "j.jsonl")["event"] == "ended"


def interrupt_after(port, seconds):
    read, at_s = port.read, port.now() + seconds

    def interrupted(timeout_s):
        if port.now() < at_s:
            return read(timeout_s)
        del port.read
        raise KeyboardInterrupt

    port.read = interrupted


@pytest.mark.xagu(CORRIDOR, sim="physics", robot="ukmarsbot")
def test_ctrl_c_in_a_move_stops_the_motors_and_closes_the_robot(xagu_port):
    robot, port = api.connect(xagu_port), xagu_port.simulated
    interrupt_after(port, 0.6)
    with pytest.raises(KeyboardInterrupt):
        robot.move(3)
    assert 0 < xagu_port.true_cell.y < 3
    port.read(0.2)  # too short for the board to stop by itself
    assert not port.board.motors_on
    with pytest.raises(api.RobotFault, match="closed, because a move was interrupted"):
        robot.move()
    assert last_event(robot.journal)["causes"] == ["stopped"]


def test_ctrl_c_in_a_measurement_leaves_the_robot_open(xagu_port):
    robot = api.connect(xagu_port)
    interrupt_after(xagu_port.simulated, 0)
    with pytest.raises(KeyboardInterrupt):
        robot.ranges_mm()
    assert robot.move() == 1


@pytest.mark.xagu(CORRIDOR, faults="stall@1")
def test_a_fault_closes_the_robot_and_is_told_again(xagu_port):
    robot = api.connect(xagu_port)
    with pytest.raises(api.RobotFault, match="stalled"):
        robot.move(3)
    with pytest.raises(api.RobotFault, match=r"closed, because it had a fault \(.*stalled"):
        robot.turn("left")


@pytest.mark.parametrize(("first", "then"), [("COM3", "COM3"), ("auto", "auto"), ("auto", "COM3")])
def test_connecting_again_takes_the_port_from_the_earlier_robot(com3, first, then):
    old, other = (api.connect(port, MAZE, robot="kit") for port in (first, "COM4"))
    with pytest.raises(api.BadInput):
        api.connect(then, "no such maze", robot="kit")
    assert not old.closed
    new = api.connect(then, MAZE, robot="kit")
    with pytest.raises(api.RobotFault, match="another connection took its place"):
        old.move()
    assert (new.move(), other.move()) == (1, 1)
    assert api.run(then, MAZE, robot="kit").outcome == "arrived"


def test_connecting_again_replaces_the_journal_only_by_force(tmp_path):
    old = api.connect("ideal", MAZE, journal=(path := tmp_path / "j.jsonl"))
    with pytest.raises(api.BadInput, match="add force=True to replace it"):
        api.connect("ideal", MAZE, journal=path)
    assert not old.closed
    api.connect("ideal", MAZE, journal=path, force=True).close()
    assert old.closed


def test_a_journal_of_steps_can_be_replayed_resumed_and_raced(xagu, tmp_path):
    path, drawing = tmp_path / "steps.jsonl", tmp_path / "map.txt"
    with api.connect("ideal", MAZE, journal=str(path), save_map=drawing) as robot:
        robot.move()
        robot.turn("right")
        robot.move()
    assert last_event(path)["route"] == [[0, 0], [0, 1], [1, 1]]
    assert read_journal(path).mapped.walls == api.load_maze(drawing).walls == robot.known
    assert xagu("report", path, tmp_path / "steps.html").status == 0
    assert api.connect("ideal", resume=path).known == robot.known
    raced = api.run("ideal", race=path, journal=tmp_path / "race.jsonl")
    assert (raced.route, raced.to_goal_s) == (robot.trail, None)
    assert last_event(raced.journal)["outcome"] == "arrived"


@pytest.mark.parametrize(
    ("size", "goal"),
    [((4, 4), (3, 2)), ("4x4", "3,2"), (4, [(3, 2)]), ([4, 4], {api.Cell(3, 2)}), (4, [3, 2])],
)
def test_a_size_and_a_goal_stand_in_for_a_maze(size, goal):
    course = api.connect("ideal", size=size, goal=goal, start=(1, 0)).course
    assert (course.size, course.goal, course.start.cell) == ((4, 4), {(3, 2)}, (1, 0))


def test_speed_slows_a_run_and_a_move(xagu_port):
    assert api.run("ideal", MAZE, speed=0.5).race_s > 1.3 * api.run("ideal", MAZE).race_s
    times_s = []
    for speed in 1, 0.5:
        robot, began_s = api.connect(xagu_port, speed=speed), xagu_port.simulated.now()
        robot.move()
        times_s.append(xagu_port.simulated.now() - began_s)
    assert times_s[1] > 1.3 * times_s[0]


@pytest.mark.parametrize("call", [api.run, api.connect])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size": "big"}, "size= takes WxH, such as 6x4"),
        ({"size": (4,)}, "size= takes a size"),
        ({"size": 3, "maze": "tabletop"}, "size= is 3x3 but tabletop is 4x3"),
        ({"goal": (1, 2, 3)}, "goal= takes a cell, such as (0, 3), not (1, 2, 3)"),
        ({"goal": 7}, "goal= takes a cell"),
        ({"start": (0.5, 1)}, "start= takes a cell"),
        ({"speed": "fast"}, "speed= takes a number from 0.2 to 1.5, not 'fast'"),
        ({"speed": 0.5, "robot": "elegoo-v4"}, "leave out speed="),
        ({"cell_mm": 20}, "cell_mm= must be from 50"),
        ({"cell": 200}, "there is no keyword 'cell'; write cell_mm="),
        ({"jornal": "j.jsonl"}, "write journal="),
        ({"journal": True}, "journal= takes a name or a path"),
        ({"faults": ["gremlins"]}, "faults= takes NAME"),
        ({"image": "x.hex"}, "image= needs where='avr'"),
        ({"maze": 4}, "maze= takes a name or a path"),
        ({"where": "COM3", "latency_ms": 9}, "latency_ms= is for a simulator, and COM3 is a port"),
        ({"where": "COM3", "robot": "kit"}, "give maze=, or size=(W, H) and goal=(X, Y), or"),
        ({"where": MAZE}, "the first argument is"),
        ({"where": "tabletop"}, "the first argument is"),
        ({"where": "idael"}, 'did you mean "ideal"?'),
    ],
)
def test_a_refusal_names_the_keyword(call, options, words):
    with pytest.raises(api.BadInput) as refusal:
        call(**{"where": "ideal"} | options)
    assert words in str(refusal.value)
    assert "--" not in str(refusal.value)


@pytest.mark.parametrize(("call", "wrong"), [("turn", "around"), ("wall", "ahead"), ("move", -1)])
def test_a_wrong_argument_to_a_step_is_bad_input_and_leaves_the_robot_open(call, wrong):
    with api.connect("ideal", MAZE) as robot:
        with pytest.raises(api.BadInput):
            getattr(robot, call)(wrong)
        assert robot.move() == 1


def test_run_has_a_keyword_for_each_option_of_the_command(xagu):
    flags = {word[2:] for word in xagu("run", "--help").out.split() if word[:2] == "--"}
    only_at_a_terminal = {"help", "json", "yes", "pace", "port", "sim"}
    flags = {flag.strip(",.;") for flag in flags} - only_at_a_terminal
    with pytest.raises(api.BadInput, match="choose from") as refusal:
        api.run("ideal", colour="red")
    keywords = str(refusal.value).partition("choose from ")[2].split(", ")
    named = {in_keywords(f"--{flag}").partition("=")[0] for flag in flags}
    assert named == set(keywords)


def test_run_takes_a_learners_program_and_shows_its_prints(file, capsys):
    program = file("print('off')\nmove()\nturn_right()\nmove()\n", "ann.py")
    assert api.run("ideal", MAZE, program=program).outcome == "arrived"
    assert capsys.readouterr().out == "off\n"


@pytest.mark.parametrize(
    "text",
    [ELBOW, f"\n{indent(ELBOW, '        ')}    ", indent(ELBOW, "    ").lstrip(), repr(MAZE)],
    ids=["plain", "indented", "first line after the quotes", "as printed"],
)
def test_a_maze_may_be_text(text):
    assert api.load_maze(text) == MAZE


def test_a_maze_may_be_rows_of_numbers():
    rows = [[1, 1, 1, 1], [1, 0, 0, 1], [1, 1, 0, 1], [1, 1, 1, 1]]
    assert api.solve(rows, "flood").route == [(1, 2), (2, 2), (2, 1)]


def test_things_print_as_drawings_and_show_as_svg():
    maze, robot = api.load_maze(CORRIDOR), api.connect("ideal", CORRIDOR)
    robot.turn("left")
    shown = {
        "0 | S |": maze,
        "  + . +": robot.known,
        "0 | S<|": robot,
        "outcome: arrived, route: 3 moves, trail: 3 moves": api.solve(maze),
        "3 | G |\n  +   +\n2 | ^ |": api.run("ideal", maze),
        "stalled": api.run("ideal", maze, faults="stall@1"),
    }
    for words, thing in shown.items():
        assert words in repr(thing) == str(thing)
        caption = "".join(ElementTree.fromstring(thing._repr_svg_()).itertext())
        assert "|" in words or "+" in words or words in caption
    assert "S" not in repr(robot.known)


def test_a_heading_and_a_wall_print_their_names():
    east = Heading.EAST
    assert f"{east} {east!r} {east:>5} {east:d} {Wall.OPEN}" == "EAST Heading.EAST  EAST 1 OPEN"
    assert (east.left(), east.right(), east.opposite()) == (0, Heading.SOUTH, Heading.WEST)


def test_a_loop_that_only_asks_about_walls_is_ended(monkeypatch):
    monkeypatch.setattr("xagu.mission.guard.HANG_S", 0.1)
    robot = api.connect("ideal", MAZE)
    with pytest.raises(api.BadInput, match=r"asked about the walls of \(0,0\) .* has not moved"):
        while not robot.at_goal:
            if robot.wall():
                robot.turn("left")
    assert robot.move() == 1


def test_a_program_that_waits_between_its_questions_is_left_alone(monkeypatch):
    robot, clock = api.connect("ideal", MAZE), (n / 100 for n in count())
    monkeypatch.setattr(api, "time", SimpleNamespace(monotonic=clock.__next__))
    assert not any(robot.wall() for _ in range(6000))


def test_a_robot_that_finds_no_new_cell_is_pointed_out_at_the_programs_line(monkeypatch):
    monkeypatch.setattr(api, "most_moves", lambda course: 6)
    robot = api.connect("ideal", MAZE)
    with pytest.warns(UserWarning, match="may be going in circles") as warned:
        for _ in range(20):
            robot.turn("left") if robot.wall() else robot.move()
    assert [warning.filename for warning in warned] == [__file__]


def test_the_notebook_runs_and_shows_pictures():
    """Run each cell as Jupyter does, which shows the value of its last line."""
    cells = json.loads((EXAMPLES / "notebook.ipynb").read_text())["cells"]
    names, values = {}, []
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        assert cell["outputs"] == []
        tree = ast.parse("".join(cell["source"]))
        last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, "<cell>", "exec"), names)
        values += [eval(compile(ast.Expression(last), "<cell>", "eval"), names)] if last else []
    pictures = [value._repr_svg_() for value in values if not isinstance(value, tuple)]
    assert len([ElementTree.fromstring(picture) for picture in pictures]) == 6
    assert names["robot"].at_goal
    assert [value.outcome for value in values[-2:]] == ["arrived", "arrived"]
