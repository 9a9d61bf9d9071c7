"""The host's floor plan, against the world's own geometry."""

import cmath

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from samples import UKMARSBOT
from worlds import world_of
from xagu.localisation.floor_plan import FloorPlan
from xagu.maze.generate import with_gaps
from xagu.maze.geometry import Cell, Heading, Size
from xagu.maze.walls import Wall, Walls
from xagu.robot.settings import shape_of
from xagu_trials.runs import looped_maze

MAZE, SHAPE = with_gaps(looped_maze(4, 3), 3), shape_of(UKMARSBOT)
REACH_MM = 160


@given(st.randoms(use_true_random=True))
def test_a_ray_ends_where_the_worlds_does(random):
    world, plan = world_of(UKMARSBOT, MAZE), FloorPlan(MAZE.walls, SHAPE)
    lens = complex(random.uniform(-80, 620), random.uniform(-80, 620))
    aim = cmath.rect(1, random.uniform(0, cmath.tau))
    assume(plan.room_mm(np.array([lens]))[0] > 1)
    true_mm = world.range_mm(world.arena.centre_of(Cell(0, 0)) + lens, aim, REACH_MM)
    (mm,), _ = plan.cast(np.array([lens]), np.array([aim]))
    assert min(mm, REACH_MM) == pytest.approx(true_mm, abs=0.01)


def test_gaps_on_every_side_are_open():
    walls, centre = Walls(Size(1, 1)), np.zeros(4, complex)
    aims = np.array([1j, 1, -1j, -1])
    for way in Heading:
        walls.set_physical((Cell(0, 0), way), Wall.OPEN)
        lengths, _ = FloorPlan(walls, SHAPE).cast(centre[None], aims[None])
        assert lengths[0].tolist() == [np.inf] * (way + 1) + [84] * (3 - way)


def test_each_version_has_its_own_new_wall_and_guesses():
    random, east = np.random.default_rng(0), np.ones(100, complex)
    plan = FloorPlan(Walls(Size(3, 3), Wall.OPEN), SHAPE)
    plan.draw(plan.wall_at(np.array([90 + 0j, 90j]), np.array([False, True])), random)
    assert plan.room_mm(np.array([70 + 0j, 70])).tolist() == [14, 84]

    plan = FloorPlan(Walls(Size(3, 3)), SHAPE)
    plan.draw(np.full(100, -1), random)
    assert 30 < (plan.cast(0 * east, east)[0] == 84).sum() < 70
    assert plan.likeliest().cast(0 * east[:1], east[:1])[0] == 84
