"""Turns a known route into the steps that drive it: legs, or a racing line between two legs."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from xagu.device.segments import segments_for
from xagu.maze.geometry import Cell, Heading, Pose, Turn
from xagu.maze.routes import straights_of
from xagu.maze.walls import Walls
from xagu.planning.corridor import turns_of
from xagu.planning.fastest_route import fastest_line, fastest_route
from xagu.planning.racing_line import RacingLine, racing_line
from xagu.protocol.messages import SEGMENT_MM_S, SEGMENT_UNITS_PER_CELL, Leg, Segment
from xagu.protocol.segments import Trace, trace
from xagu.protocol.settings import WIDEST_ARC_CELLS
from xagu.robot.dynamics import LEAST_ROOM, Handling, Pace, crosses_open_ground
from xagu.robot.profile import Profile
from xagu.robot.settings import SETTLE_S, handling_of, pace_of, settings_for

FEWEST_LINE_CELLS = 2  # over fewer, an arc is as quick
LONG_DIAGONAL_CELLS, WARY_SHARE = 12, 1.2
MOST_LINE_CELLS = 300  # planned in a fraction of a second


class Trajectory(NamedTuple):
    """A racing line as a board will drive it."""

    line: RacingLine
    segments: list[Segment]
    trace: Trace
    room_mm: float  # the body's least clearance

    def cell_at(self, units: int) -> int:
        """Return the index of the corridor's cell that lies so far along the line."""
        along_mm = units * self.line.corridor.shape.cell_mm / SEGMENT_UNITS_PER_CELL
        return int(self.line.cells_at(np.array([along_mm]))[0])


def takes_racing_line(profile: Profile, route: Sequence[Cell]) -> bool:
    """Whether this robot should drive this route by a racing line."""
    turns = turns_of(route) if profile.cornering_mm_s2 else ()
    return len(turns) >= FEWEST_LINE_CELLS and any(turns) and Turn.ABOUT not in turns


def _has_long_diagonal(route: Sequence[Cell]) -> bool:
    turns = turns_of(route)
    zigzags = (bool(a) and a + b == 4 for a, b in pairwise(turns))
    return any(zigzag and len([*run]) >= LONG_DIAGONAL_CELLS for zigzag, run in groupby(zigzags))


def trajectory_for(
    profile: Profile, route: Sequence[Cell], *, volts: float = 0, slack: float = 1, rolls_on: bool
) -> Trajectory | None:
    """Plan the line through a route's inner cells, or return None if the body has no room.

    A line that `rolls_on` ends as early as an arc does, to leave time to read the next walls.
    """
    short_mm = rolls_on * (0.5 - WIDEST_ARC_CELLS) * profile.maze.cell_mm
    handling = handling_of(profile, volts)
    # A diagonal has least room, and in the search the board is still learning how its beams aim.
    if rolls_on and _has_long_diagonal(route):
        handling = replace(handling, top_mm_s=WARY_SHARE * _arc_mm_s(profile))
    line = turns_of(route), short_mm, profile.motion.clearance_mm
    ends_mm_s = joining_mm_s(profile, route), leaving_mm_s(profile, rolls_on=rolls_on)
    trajectory = _trajectory(*line, handling, ends_mm_s, slack)
    return trajectory if trajectory.room_mm >= LEAST_ROOM * profile.maze.cell_mm else None


def joining_mm_s(profile: Profile, route: Sequence[Cell]) -> int:
    """Return the speed at which a leg joins the line of a route.

    A line that begins with a turn is joined as slowly as an arc. One that begins straight has a
    cell in which to brake, so it is joined at the speed that half a cell from rest gives.
    """
    return _arc_mm_s(profile) if turns_of(route)[0] else _half_cell_mm_s(profile)


def leaving_mm_s(profile: Profile, *, rolls_on: bool) -> int:
    """Return the highest speed at which a leg takes over from a line.

    A robot that `rolls_on` may have to take an arc next. Any other has half a cell to stop in.
    """
    return _arc_mm_s(profile) if rolls_on else _half_cell_mm_s(profile)


def _arc_mm_s(profile: Profile) -> int:
    return round(min(profile.motion.race_mm_s, profile.arc_mm_s))


def _half_cell_mm_s(profile: Profile) -> int:
    """Return the speed that the robot gains or loses in half a cell, and at least an arc's."""
    rate = min(profile.motion.acceleration_mm_s2, profile.cornering_mm_s2)
    reached_mm_s = min(profile.motion.race_mm_s, math.sqrt(rate * profile.maze.cell_mm))
    return max(_arc_mm_s(profile), round(reached_mm_s))


def race_route(profile: Profile, walls: Walls, start: Cell, goal: Collection[Cell]) -> list[Cell]:
    """Return the fastest known route. It is the same at every speed, so races can be compared."""
    if profile.cornering_mm_s2:
        route = fastest_line(walls, start, goal)
    else:
        route = fastest_route(walls, start, goal, _pace(profile))
    return route or [start]


def estimate_s(profile: Profile, walls: Walls, route: Sequence[Cell], volts: float = 0) -> float:
    """Estimate the time of a route, from rest to rest."""
    if not profile.cornering_mm_s2:
        return _pace(profile).seconds(walls, route)
    firsts = range(0, len(route) - 1, MOST_LINE_CELLS)
    pieces = [route[first : first + MOST_LINE_CELLS + 1] for first in firsts]
    return sum(_seconds(profile, walls, piece, volts) for piece in pieces)


def _seconds(profile: Profile, walls: Walls, route: Sequence[Cell], volts: float) -> float:
    trajectory = takes_racing_line(profile, route) and trajectory_for(
        profile, route, volts=volts, rolls_on=False
    )
    if not trajectory:
        return _pace(profile).seconds(walls, route)
    # With half a cell of leg at each end.
    last_mm_s = trajectory.segments[-1].speed * SEGMENT_MM_S
    ends_s = sum(
        (profile.maze.cell_mm / mm_s + mm_s / profile.motion.acceleration_mm_s2) / 2
        for mm_s in (joining_mm_s(profile, route), last_mm_s)
    )
    return float(trajectory.trace.seconds[-1]) + ends_s + 2 * SETTLE_S


def legs_for(
    profile: Profile, walls: Walls, heading: Heading, route: Sequence[Cell], *, fast: bool
) -> Iterator[tuple[Pose, Leg]]:
    """Yield a leg for each straight, with its pose after the turn. Open ground is never raced."""
    for start, cells in straights_of(route):
        racing = fast and not crosses_open_ground(walls, start, cells)
        speed_mm_s = profile.motion.race_mm_s if racing else profile.motion.search_mm_s
        yield start, Leg(heading.turn_to(start.heading), cells, speed_mm_s)
        heading = start.heading


def _pace(profile: Profile) -> Pace:
    motion = profile.motion
    return pace_of(
        settings_for(profile), profile.ranger.look_s, motion.race_mm_s, motion.search_mm_s
    )


@lru_cache(maxsize=64)
def _trajectory(
    turns: tuple[Turn, ...],
    short_mm: float,
    clearance_mm: float | None,
    handling: Handling,
    ends_mm_s: tuple[float, float],
    slack: float,
) -> Trajectory:
    line = racing_line(turns, handling.shape, short_mm, clearance_mm)
    segments, cell_mm = segments_for(line, handling, ends_mm_s, slack), handling.shape.cell_mm
    traced = trace(segments, cell_mm, ends_mm_s[0])
    places, facings = traced.places[::2] * cell_mm, np.exp(1j * traced.headings_rad[::2])
    cells = line.cells_at(np.arange(len(places)) * 2 * cell_mm / SEGMENT_UNITS_PER_CELL)
    gaps = line.corridor.gaps(places, facings, cells, cell_mm / 4)
    return Trajectory(line, segments, traced, float(gaps.mm.min(initial=cell_mm / 4)))
