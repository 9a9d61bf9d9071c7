"""The racing line, and the segments that carry it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samples import UKMARSBOT, crosses_no_wall, wall_mazes
from xagu.device.trajectory import joining_mm_s, trajectory_for
from xagu.maze.geometry import Cell, Heading, Turn
from xagu.maze.routes import shortest_route
from xagu.planning.fastest_route import fastest_line
from xagu.planning.racing_line import speeds_along
from xagu.protocol.messages import SEGMENT_MM_S, SEGMENT_UNITS_PER_CELL, SHORTEST_SEGMENT, Segment
from xagu.protocol.segments import trace
from xagu.protocol.settings import ARC_CURVATURE, ARC_HOLD, ARC_RAMP, WIDEST_ARC_CELLS
from xagu.robot.settings import handling_of

CELL_MM = UKMARSBOT.maze.cell_mm
TURNS = {"S": Turn.NONE, "L": Turn.LEFT, "R": Turn.RIGHT}
words = st.text("SLR", min_size=2, max_size=16).filter(lambda word: set(word) != {"S"})


def route_of(word):
    """It enters (0,0) eastward, as a sweep's own frame has it."""
    route, heading = [Cell(-1, 0), Cell(0, 0)], Heading.EAST
    for letter in word:
        heading = heading.turned(TURNS[letter])
        route.append(route[-1].step(heading))
    return route


def swept(word, speed=1):
    return trajectory_for(UKMARSBOT.at_speed(speed), route_of(word), rolls_on=False)


def headings_deg(word):
    return np.degrees(swept(word).trace.headings_rad)


@pytest.mark.slow
@given(words)
def test_the_body_stays_in_its_cells_and_clear_of_every_post(word):
    """By points round the outline, so that it shares nothing with the planner's own measure."""
    route, traced = route_of(word), swept(word).trace
    corners = np.array([complex(*corner) for corner in UKMARSBOT.body.outline])
    rim = np.concatenate(
        [np.linspace(a, b, 12) for a, b in zip(corners, np.roll(corners, 1), strict=True)]
    )
    points = (
        traced.places[:, None] + rim * np.exp(1j * traced.headings_rad)[:, None] / CELL_MM
    ).ravel()
    nearest = np.round(points)
    assert set(nearest) <= {complex(*cell) for cell in route}
    off = points - nearest
    to_post_mm = (0.5 - abs(off.real) + 1j * (0.5 - abs(off.imag))) * CELL_MM - (6 + 6j)
    assert np.hypot(to_post_mm.real.clip(0), to_post_mm.imag.clip(0)).min() > 13
    end = (complex(*route[-2]) + complex(*route[-1])) / 2
    assert abs(traced.places[-1] - end) * CELL_MM < 5
    way = complex(*route[-1]) - complex(*route[-2])
    assert abs(np.angle(np.exp(1j * traced.headings_rad[-1]) / way, deg=True)) < 2


@given(words, st.sampled_from([0.6, 1, 1.2]))
def test_no_bend_asks_more_of_the_tyres_than_the_profile_allows(word, speed):
    trajectory, motion = swept(word, speed), UKMARSBOT.at_speed(speed).motion
    step_mm, steps_s = CELL_MM / SEGMENT_UNITS_PER_CELL, np.diff(trajectory.trace.seconds)
    sideways = abs(np.diff(trajectory.trace.headings_rad)) * step_mm / steps_s**2
    assert sideways.max() < 1.02 * motion.cornering_mm_s2
    assert (
        max(segment.speed for segment in trajectory.segments) * SEGMENT_MM_S
        < motion.race_mm_s + SEGMENT_MM_S
    )
    assert min(segment.length for segment in trajectory.segments) >= SHORTEST_SEGMENT


@pytest.mark.parametrize("speed", [1, 1.2])
@pytest.mark.parametrize("word", ["SL", "SLL", "SLR", "SLRR", "SSLL"])
def test_a_line_that_begins_straight_is_joined_fast_and_has_room_to_brake(word, speed):
    robot, first = UKMARSBOT.at_speed(speed), swept(word, speed).segments[0]
    entry_mm_s = joining_mm_s(robot, route_of(word))
    assert entry_mm_s > 1.5 * joining_mm_s(robot, route_of("LS"))
    length_mm = first.length * CELL_MM / SEGMENT_UNITS_PER_CELL
    braking_mm_s2 = (entry_mm_s**2 - (first.speed * SEGMENT_MM_S) ** 2) / (2 * length_mm)
    assert braking_mm_s2 < robot.motion.acceleration_mm_s2


@pytest.mark.parametrize("speed", [0.6, 1, 1.2])
def test_a_race_leaves_its_line_as_fast_as_it_can_stop_in_half_a_cell(speed):
    robot, route = UKMARSBOT.at_speed(speed), route_of("LSS")
    racing, searching = (
        trajectory_for(robot, route, rolls_on=rolls_on).segments[-1].speed * SEGMENT_MM_S
        for rolls_on in (False, True)
    )
    assert searching < robot.arc_mm_s + SEGMENT_MM_S < racing
    assert (racing - SEGMENT_MM_S) ** 2 / CELL_MM < robot.motion.acceleration_mm_s2


def test_the_outer_tyre_keeps_within_its_grip_as_the_robot_speeds_up_in_a_bend():
    handling, along_mm, bend = handling_of(UKMARSBOT), np.linspace(0, 200, 201), 1 / 100
    squares = speeds_along(along_mm, np.full(201, bend), handling, (0, 0)) ** 2
    lengthways = abs(np.diff(squares)) / 2 * (1 + bend * handling.swing_mm)
    asked = np.hypot(lengthways, np.minimum(squares[1:], squares[:-1]) * bend)
    assert asked.max() == pytest.approx(handling.grip_mm_s2, rel=0.01)


def test_stairs_are_a_diagonal():
    headings = headings_deg("SS" + "LR" * 5 + "SS")
    middle = headings[len(headings) // 3 : -len(headings) // 3]
    assert abs(middle - 45).max() < 15


def test_a_u_turn_is_one_sweep():
    headings = headings_deg("SSLLSS")
    turning = np.diff(headings)[(headings[1:] > 20) & (headings[1:] < 160)]
    assert turning.min() > turning.max() / 2


def test_a_lone_turn_is_twice_as_wide_as_an_arc():
    radius_mm = CELL_MM / SEGMENT_UNITS_PER_CELL / np.diff(np.radians(headings_deg("SSLSS"))).max()
    assert radius_mm > 2 * UKMARSBOT.arc_mm_s**2 / UKMARSBOT.cornering_mm_s2


def test_a_body_too_wide_for_a_diagonal_weaves():
    wide = UKMARSBOT.changed({"body.width_mm": 108})
    trajectory = trajectory_for(wide, route_of("SS" + "LR" * 5 + "SS"), rolls_on=False)
    middle = np.degrees(trajectory.trace.headings_rad)[140:-140]
    assert np.ptp(middle) > 30
    assert trajectory.room_mm > 10


def test_the_boards_own_arc_is_a_quarter_turn_of_its_stated_reach():
    lengths, curvatures = (ARC_RAMP, ARC_HOLD, ARC_RAMP), (ARC_CURVATURE, ARC_CURVATURE, 0)
    arc = trace([Segment(*pair, 30, 0) for pair in zip(lengths, curvatures, strict=True)], 180, 360)
    assert arc.headings_rad[-1] == pytest.approx(np.pi / 2, abs=1e-4)
    assert arc.places[-1] - arc.places[0] == pytest.approx(WIDEST_ARC_CELLS * (1 + 1j), abs=1e-3)


@given(wall_mazes())
def test_the_fastest_line_is_a_route_whenever_there_is_one(maze):
    route = fastest_line(maze.walls, maze.start.cell, maze.goal)
    assert (route is None) == (shortest_route(maze.walls, maze.start, maze.goal) is None)
    if route:
        assert (route[0], crosses_no_wall(maze, route)) == (maze.start.cell, True)
        assert [cell in maze.goal for cell in route] == [False] * (len(route) - 1) + [True]
