import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from samples import ELBOW, KIT
from xagu import api
from xagu.mission.journal import read_journal
from xagu.session import target
from xagu.session.recording import journals_folder
from xagu.session.simulation import Simulation
from xagu_sim.faults import Incident, Mishap

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_wall_follower_is_short_and_runs_on_a_simulator():
    assert len((EXAMPLES / "wall_follower.py").read_text().splitlines()) <= 15
    command = [sys.executable, EXAMPLES / "wall_follower.py", "physics", "kit", "tabletop"]
    assert subprocess.check_output(command, text=True) == "Reached (3,2)\n"


def test_the_wall_follower_takes_the_maze_from_its_user(file, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["wall_follower.py", "ideal", "kit", str(file(ELBOW))])
    runpy.run_path(EXAMPLES / "wall_follower.py")
    assert capsys.readouterr().out == "Reached (1,1)\n"
    monkeypatch.setattr("sys.argv", ["wall_follower.py", "no-such-port", "kit"])
    with pytest.raises(api.BadInput, match="name the maze"):
        runpy.run_path(EXAMPLES / "wall_follower.py")


@pytest.mark.posix
@pytest.mark.slow
def test_the_same_follower_runs_on_a_port(served):
    with served("tabletop", "--pace", 10) as port:
        command = [sys.executable, EXAMPLES / "wall_follower.py", port, "kit", "tabletop"]
        assert subprocess.check_output(command, text=True) == "Reached (3,2)\n"


def test_moving_turning_and_looking(file):
    with api.connect("physics", file(ELBOW), robot="ukmarsbot", world="cardboard") as robot:
        assert [robot.wall(side) for side in ("left", "front", "right")] == [True, False, True]
        assert robot.move(3) == 1
        robot.turn("right")
        assert (robot.move(), robot.at_goal, robot.heading) == (1, True, api.Heading.EAST)


@pytest.mark.parametrize("sim", ["ideal", "physics"])
def test_sonar_ranges_follow_the_robot(file, sim):
    with api.connect(sim, file(ELBOW), robot="kit") as robot:
        # Cells of 250 mm, walls of 12 mm, and each sonar 60 mm from the centre.
        assert robot.ranges_mm() == pytest.approx({"left": 59, "right": 59, "front": 309}, abs=8)
        robot.move()
        assert robot.ranges_mm() == pytest.approx({"left": 59, "right": 309, "front": 59}, abs=8)
        robot.turn("left")
        assert robot.ranges_mm() == pytest.approx({"left": 309, "right": 59, "front": 59}, abs=8)
        assert robot.battery_volts() is None


@pytest.mark.parametrize("sim", ["ideal", "physics"])
def test_infrared_ranges_and_the_battery(sim):
    with api.connect(sim, "tabletop", robot="ukmarsbot") as robot:
        far = {"left": 69, "right": 69, "front_left": None, "front_right": None}
        assert robot.ranges_mm() == pytest.approx(far, abs=4)
        robot.move(9)
        assert robot.ranges_mm()["front_left"] == pytest.approx(31.5, abs=4)
        assert robot.battery_volts() == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize(
    (), [pytest.param(id=f"{ms} ms", marks=pytest.mark.xagu(latency_ms=ms)) for ms in (0, 600)]
)
def test_ranges_are_fresh_after_a_pause(xagu_port):
    with api.connect(xagu_port) as robot:
        assert robot.ranges_mm()["left"] == 59
        xagu_port.simulated.board.suffer(Incident(0, Mishap.LIFT))
        assert robot.ranges_mm()["left"] is None


def test_solving_and_running(xagu_port):
    assert api.solve("classroom", "flood").outcome == "arrived"
    assert api.run(xagu_port, "classroom", planner="flood").route[-1] == xagu_port.true_cell


@pytest.mark.xagu(maze="tabletop", faults=["stall@1"])
def test_the_fixture_injects_faults(xagu, xagu_port):
    assert "stalled" in xagu("run", "tabletop", "--port", xagu_port).err


@pytest.mark.slow
def test_bench_compares_a_users_planner_side_by_side(xagu):
    own = f"{EXAMPLES / 'least_visited.py'}:LeastVisited"
    result = xagu("bench", "tabletop", "classroom", "--planner", own, "--planner", "flood")
    assert result.status == 0
    assert result.out.split()[:5] == ["LeastVisited", "flood", "runs", "2", "2"]


def test_every_name_that_the_docs_show_is_there():
    page = (EXAMPLES.parent / "docs/own-code.md").read_text()
    shown = {*re.findall(r"`([A-Z][a-z]\w+)[`(]", page), *re.findall(r"^\| `(\w+)\(", page, re.M)}
    names = {}
    exec("from xagu.api import *", names)
    assert (
        {"BadInput", "RobotFault", "GaveUp", "connect"}
        <= shown
        <= {*names, "None", "True", "TypeError"}
    )
    assert [name for name in api.__all__ if not re.search(rf"`{name}[`(]", page)] == []
    assert all(hasattr(api.Robot, name) for name in re.findall(r"`robot\.(\w+)", page))


def test_the_api_loads_nothing_of_the_command_line():
    code = "import sys, xagu.api; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "xagu.api" in loaded
    assert [name for name in loaded if name.startswith(("xagu.cli", "typer", "scipy"))] == []


def test_a_real_port_has_no_default_maze():
    with pytest.raises(api.BadInput, match="maze="):
        api.run("no-such-port", robot="kit")
    with pytest.raises(api.BadInput, match="maze="), api.connect("no-such-port", robot="kit"):
        pass


@pytest.mark.xagu("tabletop")
def test_the_markers_maze_is_passed_on_and_a_test_leaves_no_journal(xagu_port):
    with api.connect(xagu_port) as robot:
        assert robot.course == api.load_maze("tabletop").course
    assert api.run(xagu_port).route[-1] == xagu_port.true_cell == (3, 2)
    assert not journals_folder().exists()


def test_a_run_on_a_real_port_writes_a_journal(monkeypatch):
    maze = api.load_maze("tabletop")
    monkeypatch.setattr(target, "open_port", lambda name, baud: Simulation(KIT).open(maze))
    result = api.run("COM3", "tabletop", robot="kit", planner="flood")
    (journal,) = map(read_journal, journals_folder().iterdir())
    assert (journal.header.port, journal.header.planner) == ("COM3", "flood")
    assert (journal.first_map.walls, journal.mapped.walls) == (api.Walls(maze.size), result.known)
