"""The map weighs its readings, and matching finds a shift."""

from hypothesis import given
from hypothesis import strategies as st

from xagu.maze.geometry import HEADINGS, Cell, Heading, Pose, Size
from xagu.maze.walls import Wall, Walls
from xagu.mission.map import CONFIRMED, MOST_SUPPORT, Map
from xagu.mission.map_matching import Shift, better_start
from xagu_trials.runs import looped_maze

SIDE = Cell(1, 1), Heading.NORTH
READINGS = st.sampled_from([Wall.OPEN, Wall.CLOSED])
POSES = st.builds(Pose, st.builds(Cell, *[st.integers(0, 4)] * 2), st.sampled_from(HEADINGS))


def map_after(readings):
    chart = Map(Walls(Size(3, 3)))
    for wall in readings:
        chart.record(SIDE, wall)
    return chart


@given(st.lists(READINGS, max_size=30), READINGS)
def test_no_reading_is_believed_for_ever(before, truth):
    chart = map_after([*before, *[truth] * (MOST_SUPPORT + 1)])
    assert chart.known[SIDE] is truth or chart.lost_at


def test_one_reading_does_not_overturn_several():
    chart = map_after([Wall.CLOSED] * 3 + [Wall.OPEN])
    assert chart.known[SIDE] is Wall.CLOSED
    assert chart.needs_a_look(SIDE)


def test_a_wall_is_confirmed_from_either_side():
    chart = map_after([Wall.CLOSED])
    assert chart.sure_of([SIDE], CONFIRMED)[SIDE] is Wall.UNKNOWN
    chart.record((Cell(1, 2), Heading.SOUTH), Wall.CLOSED)
    assert chart.sure_of([SIDE], CONFIRMED)[SIDE] is Wall.CLOSED


@given(POSES, POSES, POSES)
def test_a_shift_is_undone_by_its_reverse(one, other, side):
    assert Shift(one, other)(one) == other
    assert Shift(other, one)(Shift(one, other)(side)) == side


@given(st.integers(0, 50), POSES)
def test_the_whole_maze_seen_from_a_wrong_start_gives_the_true_one(seed, true):
    maze = looped_maze(5, seed)
    as_believed = Shift(true, maze.start)
    sides = [(cell, way) for cell in maze.size.cells() for way in HEADINGS]
    seen = {as_believed(side): maze.walls[side] for side in sides}
    seen = {side: wall for side, wall in seen.items() if maze.size.holds(side[0])}
    shift = better_start(seen, maze.start, maze.walls)
    if true == maze.start:
        assert shift is None
    elif len(seen) > 40:
        assert shift.true == true
