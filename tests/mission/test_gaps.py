"""A robot starts in an entrance, reaches the exit, and leaves by neither."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samples import BASIC, KIT, UKMARSBOT, cardboard, each_robot
from xagu.maze.generate import Kind, generate, with_gaps
from xagu.maze.geometry import Cell, Heading, Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.mission.map import MOST_SUPPORT, Map, possible_gaps
from xagu.planning import PLANNERS
from xagu.session.simulation import Sim, Simulation
from xagu_trials.runs import looped_maze, trial

ENTRANCE = Cell(0, 0), Heading.SOUTH


def passage(cells):
    """A straight passage, open at both ends."""
    walls, last = Walls(Size(1, cells), Wall.OPEN), Cell(0, cells - 1)
    for side in (ENTRANCE, (last, Heading.NORTH)):
        walls.set_physical(side, Wall.OPEN)
    return Maze(walls, marked_goal=frozenset({last}))


@settings(max_examples=15)
@given(
    st.builds(Size, st.integers(2, 5), st.integers(2, 5)),
    st.integers(0, 999),
    st.sampled_from(sorted(PLANNERS)),
    st.booleans(),
)
def test_every_planner_arrives_with_the_gaps_drawn_or_not(size, seed, planner, is_drawn):
    maze = with_gaps(generate(Kind.PERFECT, size, seed), seed)
    drawn = maze.walls if is_drawn else None
    run = trial(maze, Simulation(KIT, Sim.IDEAL), planner=planner, drawn=drawn)
    assert run.clean
    assert set(run.result.known.gaps) <= set(maze.walls.gaps)
    assert not (run.result.differences or run.result.changes)


@pytest.mark.parametrize("robot", [KIT, UKMARSBOT, BASIC], ids=lambda robot: robot.name)
def test_a_passage_with_no_wall_across_it_is_driven_to_its_end(robot):
    maze = passage(3)
    assert trial(maze, cardboard(robot), drawn=maze.walls).clean


@each_robot
def test_a_gap_that_was_drawn_but_not_built_is_named(robot):
    built = with_gaps(looped_maze(3, 1), 1)
    drawn = built.walls.copy()
    for side in drawn.gaps:
        built.walls.set_physical(side, Wall.CLOSED)
    run = trial(built, cardboard(robot), drawn=drawn)
    assert run.clean
    assert run.result.differences
    assert set(run.result.differences) <= set(drawn.gaps)


@each_robot
def test_a_lift_in_the_exit_is_no_arrival(robot):
    maze = with_gaps(looped_maze(3, 1), 1)
    healthy = trial(maze, cardboard(robot), drawn=maze.walls).result
    at_s = healthy.explore_s + 1 + 0.9 * healthy.race_s
    run = trial(maze, cardboard(robot, faults=(f"lift@{at_s:.2f}",)), drawn=maze.walls)
    assert run.result.causes[:1] == ["moved"]


def read(side, walls, shaken=False):
    chart = Map(Walls(Size(3, 3)), gaps=possible_gaps(looped_maze(3, 0).course, None))
    chart.is_shaken = shaken
    for wall in walls:
        chart.record(side, wall)
    return chart


def test_a_gap_that_nobody_drew_is_believed_only_as_an_entrance_or_an_exit():
    openings = [Wall.OPEN] * MOST_SUPPORT
    for side in (ENTRANCE, (Cell(2, 2), Heading.EAST)):
        assert read(side, openings).known.gaps == [side]
        assert read(side, openings, shaken=True).lost_at == side
        assert read(side, [Wall.CLOSED, *openings]).lost_at == side
    assert read((Cell(1, 0), Heading.SOUTH), openings).lost_at


def test_a_robot_whose_start_cell_changed_in_its_warm_up_believes_no_new_entrance():
    chart = read((Cell(0, 0), Heading.NORTH), [Wall.OPEN, Wall.CLOSED, Wall.CLOSED])
    for wall in (Wall.CLOSED, Wall.OPEN, Wall.OPEN):
        chart.record((Cell(0, 0), Heading.EAST), wall)
    for _ in range(MOST_SUPPORT):
        chart.record(ENTRANCE, Wall.OPEN)
    assert chart.lost_at == ENTRANCE
