"""Users' planners, however they go wrong."""

import json
import random
from contextlib import nullcontext

import pytest

from samples import KIT
from xagu import api
from xagu.device.device import Polled
from xagu.errors import Interrupted
from xagu.maze.walls import Walls
from xagu.mission.config import MissionConfig
from xagu.session.planners import planner_named
from xagu.session.running import run_mission
from xagu.session.target import Target

WANDER = "return [random.choice(self.known.exits(pose.cell))]"


@pytest.fixture
def planner(file):
    def write(body, name="p.py"):
        head = "import random, sys, time\nfrom xagu.api import *\nclass P(Planner):\n"
        path = file(f"{head}  def toward_goal(self, pose):\n    {body}", name)
        return f"{path}:P"

    return write


@pytest.mark.parametrize("command", ["run", "solve"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 1 / 0", "line 5: ZeroDivisionError"),
        ("return [(3, 2)]", "no passage is known to be open from (0,0) to (3,2)"),
        ("self.known[pose.cell, Heading.EAST] = Wall.OPEN; return [(1, 0)]", "no passage"),
        ("if self.known[pose]: pass", "line 5: TypeError: a Wall is neither true nor false"),
        ("return []", "no cell to enter"),
        ("return (", "SyntaxError"),
        ("raise GaveUp(Outcome.ARRIVED)", "arrives by returning a goal cell"),
        ("sys.exit(0)", "line 5: the planner called exit"),
        ("pass", "must return a list of cells, such as [pose.cell.step(pose.heading)], not None"),
        ("return pose.cell.step(pose.heading)", "must return a list of cells"),
        ("return [pose.heading]", "must return a list of cells"),
        ("return [(0.0, 1.0)]", "must return a list of cells"),
        ("return 'north'", "must return a list of cells"),
        ("while True: pass", "line 5: the planner hung"),
        ("time.sleep(30)", "line 5: the planner hung"),
    ],
)
def test_a_faulty_planner_gets_one_line(xagu, planner, monkeypatch, command, body, words):
    if "hung" in words:
        monkeypatch.setattr("xagu.mission.guard.HANG_S", 1)
    assert words in xagu(command, "tabletop", "--planner", planner(body)).refusal


@pytest.mark.parametrize("command", ["run", "solve"])
def test_a_planner_that_gives_up_too_soon_proves_nothing(xagu, planner, command):
    result = xagu(command, "tabletop", "--planner", planner("raise GaveUp(Outcome.NO_PATH)"))
    assert (result.status, "does not rule out a way" in result.out) == (1, True)


def test_a_class_given_in_python_is_guarded_too():
    class Boaster(api.Planner):
        def toward_goal(self, pose):
            raise api.GaveUp(api.Outcome.ARRIVED)

    with pytest.raises(api.BadInput, match="GaveUp takes"):
        api.run("ideal", planner=Boaster)


@pytest.mark.parametrize("command", ["run", "solve"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("def towards_goal(self, pose): pass", ", line 3: P has a method towards_goal, which"),
        ("def towardGoal(self, pose): pass", ", line 3: P has a method towardGoal, which"),
        ("pass\ndef toward_goal(self, pose): pass", ": P has no method toward_goal; write"),
        ("def toward_home(self, pose): pass", ": P has no method toward_goal; write"),
        (
            "def toward_goal(self, pose): pass\n  def towards_home(self, pose): pass",
            ", line 4: P has a method towards_home, which Xagu never calls; name it toward_home",
        ),
    ],
)
def test_a_misspelt_method_is_named_in_the_pupils_file(xagu, file, command, body, words):
    path = file(f"from xagu.api import Planner\nclass P(Planner):\n  {body}", "ann.py")
    assert xagu(command, "tabletop", "--planner", path).refusal.startswith(f"xagu: {path}{words}")


def test_a_misspelt_method_of_a_class_in_python_is_named_too():
    class Typo(api.Planner):
        def toward_gaol(self, pose):
            return []

    with pytest.raises(api.BadInput, match=r"test_guard.py, line \d+: .* name it toward_goal"):
        api.solve("tabletop", Typo)


def test_a_helper_with_a_near_name_is_no_mistake():
    class Helped(api.Planner):
        def toward_goal(self, pose):
            return self._toward_home(pose)

        def _toward_home(self, pose):
            return [random.choice(self.known.exits(pose.cell))]

    assert api.solve("tabletop", Helped).outcome == "arrived"


def test_space_is_heard_while_a_planner_hangs(planner, tmp_path):
    mark, maze = tmp_path / "thinking", api.load_maze("tabletop")
    hanging = planner_named(planner(f"open({str(mark)!r}, 'w').close(); time.sleep(30)"))

    def press_space(seconds, event):
        if isinstance(event, Polled) and mark.exists():
            raise KeyboardInterrupt

    config = MissionConfig(maze.course, hanging, Walls(maze.size))
    run = run_mission(Target().connect(KIT, maze), config, [lambda port: nullcontext(press_space)])
    assert isinstance(run.result.failure, Interrupted)


@pytest.mark.parametrize("command", ["run", "solve", pytest.param("bench", marks=pytest.mark.slow)])
def test_the_seed_decides_a_planners_luck(xagu, planner, command):
    before, options = random.getstate(), ("tabletop", "--planner", planner(WANDER), "--json")
    first, again, other = (xagu(command, *options, "--seed", n).json["trail"] for n in (1, 1, 2))
    assert first == again != other
    assert random.getstate() == before


@pytest.mark.parametrize("jobs", [1, 2])
def test_in_a_bench_a_bad_planner_costs_only_its_own_results(xagu, planner, jobs):
    entrants = [planner("return (", "a.py"), planner("sys.exit()", "b.py"), "flood"]
    options = [word for entrant in entrants for word in ("--planner", entrant)]
    result = xagu("bench", "tabletop", *options, "--jobs", jobs, "--json")
    assert [json.loads(line)["outcome"] for line in result.out.splitlines()] == ["fault", "arrived"]
    assert "a.py" in result.err


def test_a_bench_compares_robots(xagu):
    result = xagu("bench", "tabletop", "--robot", "kit", "--robot", "ukmarsbot", "--jobs", 1)
    assert result.out.split()[:7] == [
        "kit",
        "ukmarsbot",
        "backtrack",
        "backtrack",
        "runs",
        "1",
        "1",
    ]
