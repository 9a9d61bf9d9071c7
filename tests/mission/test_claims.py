"""It claims a goal, a proof or "no path" only where that is so."""

from dataclasses import replace

import pytest

from samples import BASIC, KIT, UKMARSBOT, cardboard, each_robot, maze_of
from xagu.maze.formats import load
from xagu.maze.geometry import Cell, Heading, Pose
from xagu.maze.routes import shortest_route
from xagu.maze.walls import Wall
from xagu.session.simulation import Simulation
from xagu_trials import mishaps
from xagu_trials.faults import wrong_readings
from xagu_trials.runs import looped_maze, trial

ROOM = """
+---+---+---+---+
|               |
+   +   +   +   +
|         G     |
+   +   +   +   +
|               |
+   +   +   +   +
| S |           |
+---+---+---+---+
"""
CORRIDOR = "+---+\n|   |\n+   +\n| G |\n" + "+   +\n|   |\n" * 5 + "+   +\n| S |\n+---+\n"


@each_robot
@pytest.mark.parametrize("drawing", [ROOM, CORRIDOR], ids=["room", "corridor"])
@pytest.mark.parametrize("lift", ["lift", "lift=1.2"])
def test_a_lift_far_from_any_wall_is_no_arrival(robot, drawing, lift):
    for run in raced_with(robot, drawing, lift):
        assert not run.false_claim
        assert run.result.causes[:1] == ["moved"] or (lift != "lift" and run.arrived)


@pytest.mark.parametrize("drawing", [ROOM, CORRIDOR], ids=["room", "corridor"])
def test_sonars_tell_a_push_into_a_cell_that_looks_the_same(drawing):
    assert not any(run.false_claim for run in raced_with(KIT, drawing, "push"))


def raced_with(robot, drawing, mishap):
    maze = maze_of(drawing)
    healthy = trial(maze, cardboard(robot))
    assert healthy.clean
    for share in (0.2, 0.5, 0.8):
        at_s = healthy.result.explore_s + 1 + share * healthy.result.race_s
        yield trial(maze, cardboard(robot, faults=(f"{mishap}@{at_s:.2f}",)))


@pytest.mark.parametrize("seed", range(2 * 3 * len(mishaps.MISHAPS))[::2])
def test_a_sample_of_the_mishap_benchmark(seed):
    verdict = mishaps.suffer(seed)
    assert verdict.ending != "false claim"
    assert bool(verdict.result.causes) == bool(verdict.result.fault)


@pytest.mark.parametrize("seed", range(9))
def test_a_wall_across_the_way_that_it_came_gets_a_new_plan(seed):
    verdict = mishaps.suffer(seed, mishaps.wall_added)
    assert verdict.ending == "arrived"


@pytest.mark.parametrize("planner", ["backtrack", "flood"])
def test_false_walls_give_no_false_proof_and_no_false_dead_end(planner):
    for seed in range(100):
        maze = looped_maze(5, seed)
        simulation = Simulation(KIT, seed=seed, faults=("false-walls=0.02",))
        result = trial(maze, simulation, planner=planner).result
        assert result.outcome != "no_path"
        seen, true = (shortest_route(w, maze.start, maze.goal) for w in (result.known, maze.walls))
        assert not result.proven or len(seen) == len(true)


@pytest.mark.parametrize("robot", [KIT, UKMARSBOT, BASIC], ids=lambda robot: robot.name)
def test_no_path_is_still_said_where_there_is_none(robot):
    maze = load("tabletop")
    for way in Heading:
        for cell in maze.goal:
            maze.walls[cell, way] = Wall.CLOSED
    assert trial(maze, cardboard(robot), planner="flood").result.outcome == "no_path"


def test_no_path_is_not_said_of_a_maze_that_is_larger_than_it_was_told():
    # The goal can be reached only through the third column.
    true = maze_of("+---+---+---+\n|   | G     |\n+   +---+   +\n| S         |\n+---+---+---+\n")
    told = maze_of("+---+---+\n|     G |\n+   +   +\n| S     |\n+---+---+\n")
    result = trial(true, Simulation(KIT), planner="flood", course=told.course).result
    assert (result.outcome, result.causes[0]) == ("fault", "maze_size")


def test_pushed_on_known_ground_it_finds_itself_and_goes_on():
    verdicts = [mishaps.suffer(seed, mishaps.push) for seed in range(0, 90, 3)]
    assert any(verdict.found_itself for verdict in verdicts)
    assert not any(verdict.ending == "false claim" for verdict in verdicts)


def test_a_wrong_start_is_told_by_the_drawing():
    told = maze_of("+---+---+---+\n|     G     |\n+   +   +   +\n| S |   |   |\n+---+---+---+\n")
    true = replace(told, start=Pose(Cell(1, 0), Heading.NORTH))
    result = trial(true, Simulation(KIT), course=told.course, drawn=told.walls).result
    assert (result.outcome, result.causes[0]) == ("fault", "start")
    assert "(1,0)" in result.fault
    assert all(result.known[side] is Wall.UNKNOWN for side in result.known.inner_sides())


@pytest.mark.parametrize("seed", [1765, 1787, 1831, 2033])
def test_a_robot_that_reads_no_walls_on_its_lines_still_notices_its_misreadings(seed):
    assert wrong_readings(seed) in ("arrived, with a true proof", "arrived, with no proof")
