"""After a fault: the cause, what showed it, and the cure."""

import json

import pytest

from samples import BASIC, KIT, UKMARSBOT, cardboard, misreading
from xagu.bringup.check_step import NO_OPERATOR
from xagu.bringup.wiring_check import check
from xagu.errors import Cause
from xagu.maze.formats import Format, dump, load
from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.mission.diagnosis import VERDICTS
from xagu.session.mocked import mocked
from xagu.session.simulation import Simulation
from xagu.views.results import unexpected_events
from xagu_trials import mishaps
from xagu_trials.runs import connected, trial
from xagu_trials.wire import corridor

TABLETOP, CORRIDOR = load("tabletop"), corridor(4)


@pytest.fixture
def run_on(xagu):
    """On a port, as a robot would be: the host has only what it is told."""

    def run(simulation, maze, *arguments):
        with mocked(simulation, maze, KIT) as port:
            return xagu("run", *arguments, "--port", port, "--robot", "kit", "--json")

    return run


@pytest.mark.slow
def test_the_first_cause_is_mostly_the_true_one():
    faults = [v for seed in range(78) if (v := mishaps.suffer(seed)).result.fault]
    right = [verdict.cause for verdict in faults if verdict.result.causes[0] is verdict.cause]
    assert len(right) >= 0.8 * len(faults)
    assert len(set(right)) >= 7


def test_every_cause_that_is_weighed_has_a_cure():
    told_by_the_fault = {Cause.LINK, Cause.SKETCH, Cause.STOPPED, Cause.MISREADING, Cause.OTHER}
    assert set(VERDICTS) == set(Cause) - told_by_the_fault


def test_differences_from_the_users_file_are_said(run_on, file):
    built = load("tabletop")
    built.walls[Cell(0, 0), Heading.EAST] = Wall.OPEN
    done = run_on(cardboard(KIT), built, file(dump(TABLETOP, Format.DRAWING)))
    assert (done.status, done.json["causes"]) == (0, [])
    assert done.json["differences"] == [[0, 0, "east"]]
    assert "the east wall of (0,0) is missing" in done.err


def test_a_wall_that_was_misread_in_a_first_run_is_not_blamed_on_an_old_map():
    with misreading(Cell(0, 1), Heading.NORTH, times=2):
        result = trial(CORRIDOR, Simulation(KIT)).result
    assert list(unexpected_events(result)) == [
        "The robot corrected its map after a second look: the north wall of (0,1) is not there."
    ]


def test_a_wall_of_an_earlier_runs_map_that_has_gone_is_named():
    known = CORRIDOR.walls.copy()
    known[Cell(0, 1), Heading.NORTH] = Wall.CLOSED
    assert list(unexpected_events(trial(CORRIDOR, Simulation(KIT), known=known).result)) == [
        "The maze differs from its old map: the north wall of (0,1) is missing."
    ]


def test_the_journal_keeps_the_boards_beliefs_and_the_causes(xagu, tmp_path):
    path = tmp_path / "run.jsonl"
    done = xagu("run", "tabletop", "--sim", "physics", "--fault", "lift@4", "--journal", path)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    beliefs = [line["report"] for line in lines if line.get("report", {}).get("type") == "Belief"]
    assert beliefs[-1]["fixes"] > 0
    assert beliefs[-1]["blind_ticks"] > beliefs[0]["blind_ticks"]
    assert (done.status, lines[-1]["causes"]) == (3, ["moved"])


@pytest.mark.parametrize("robot", [KIT, UKMARSBOT, BASIC], ids=lambda robot: robot.name)
def test_check_does_not_blame_a_robot_that_nobody_touched(robot):
    class Absent:
        def __getattr__(self, name):
            return lambda *arguments: None

    simulation = cardboard(robot)
    with connected(simulation.open(TABLETOP), robot, simulation) as device:
        verdicts = list(check(device, Absent()))
    assert not any(verdict.passed is False for verdict in verdicts)
    assert any(NO_OPERATOR in verdict.words for verdict in verdicts)


def test_an_infrared_robot_in_larger_cells_names_the_cell_size_even_with_no_wall_at_its_start():
    maze = Maze(Walls(Size(3, 6), Wall.OPEN), Pose(Cell(1, 0), Heading.NORTH))
    larger = UKMARSBOT.changed({"maze.cell_mm": 220})
    result = trial(maze.with_ends(None, {Cell(2, 5)}), cardboard(larger), UKMARSBOT).result
    assert "180 mm" in result.fault
