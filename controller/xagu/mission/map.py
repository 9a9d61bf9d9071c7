"""The robot's map, in which each wall is believed by the weight of its readings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from xagu.maze.geometry import Heading, Size, Turn
from xagu.maze.model import Course
from xagu.maze.walls import Side, Wall, Walls, describe, shifted
from xagu.mission.events import Mapped

# Support is the readings for a wall, less those against. Driving through it gives the most.
MOST_SUPPORT = 4  # so that four readings overturn anything
CONFIRMED = 2
# Each reading that agrees lowers the conflict by 1, so only a lost robot's conflict keeps rising.
CONFLICT_PER_CONTRADICTION = 3
CONFLICT_WHEN_LOST = 12
FIRST_READINGS = 8  # of the start cell, before and after the warm-up
OPENINGS_WHEN_LOST = 4  # readings in a row of an outer wall
# Moving one wall changes two places. More in a short while is no change of the maze.
CHANGES_WHEN_LOST, RECENT_READINGS = 3, 60


class Reading(NamedTuple):
    """One observation of a side: by a sensor, or by driving through it."""

    side: Side
    wall: Wall
    driven: bool = False


def possible_gaps(course: Course, drawn: Walls | None) -> dict[Side, Wall]:
    """Return the outer sides that may be open, each with what is expected there.

    Those are the drawn gaps, an entrance behind the start, and an exit from any goal cell.
    """
    walls, (cell, heading) = drawn or Walls(course.size), course.start
    entrance = cell, heading.turned(Turn.ABOUT)
    return {
        side: walls.physical(side)
        for side in walls.outer_sides()
        if side == entrance or side[0] in course.goal or walls.physical(side) is not Wall.CLOSED
    }


class Map:
    """Weighs readings into `known`, and notices when they show that the robot is lost.

    An opening in the outer wall means that the robot is lost, unless `gaps` or `known` allows one
    there. `gaps` is what `possible_gaps` returns.
    """

    def __init__(
        self,
        known: Walls,
        tell: Callable[[Mapped], None] = lambda event: None,
        gaps: Mapping[Side, Wall] | None = None,
    ) -> None:
        self.known, self.first = known, known.copy()
        unknown = [side for side in known.outer_sides() if known.physical(side) is Wall.UNKNOWN]
        self._gaps = {
            **dict.fromkeys(unknown, Wall.UNKNOWN),
            **(gaps or {}),
            **dict.fromkeys(known.gaps, Wall.OPEN),
        }
        self.corrections = 0  # how often a wall proved to be the opposite of what was believed
        self.history: list[Reading] = []
        self.contradictions: list[int] = []  # indices into the history
        self.changes: list[int] = []  # indices at which a confirmed wall was overturned
        self.conflict = 0
        self.lost_at: Side | None = None
        # A robot that was moved along a passage would take that passage for a new gap.
        self.is_shaken = False
        self._was_relocated = False
        self._tell = tell
        self._found_closed: set[Side] = set()  # of the possible gaps
        self._support: dict[Side, int] = {}  # from this run alone
        self._disputed: dict[Side, tuple[Wall, int]] = {}  # with the belief and its support before

    @property
    def complaint(self) -> str | None:
        return self.lost_at and (
            f"the robot is lost: what it sees contradicts its map, last at {describe(self.lost_at)}"
        )

    @property
    def seen(self) -> dict[Side, Wall]:
        """The walls that were read in this run, as the mouse has come to believe them."""
        walls = ((side, self.wall(side)) for side in self._support)
        return {side: wall for side, wall in walls if wall is not Wall.UNKNOWN}

    @property
    def changed(self) -> list[Side]:
        """Where a wall has come or gone, since it was confirmed or since an earlier run."""
        differing = self.first.differences(self.known)
        known = (side for side in differing if self.first[side] is not Wall.UNKNOWN)
        sides = dict.fromkeys([*(self.history[at].side for at in self.changes), *known])
        return [side for side in sides if self.wall(side) is not Wall.UNKNOWN]

    def wall(self, side: Side) -> Wall:
        """Return what a sensor is expected to find on this side, where a gap is open."""
        unread = side in self._gaps and side not in self._support
        return self._gaps[side] if unread else self.known.physical(side)

    def must_be_closed(self, side: Side) -> bool:
        """Whether this is a part of the outer wall that cannot be an entrance or an exit."""
        if self._gaps.get(side) is Wall.CLOSED and self.known.physical(side) is Wall.CLOSED:
            # Two changes in the first cell show that the robot was moved during its warm-up.
            began_elsewhere = sum(at < FIRST_READINGS for at in self.contradictions) > 1
            return self.is_shaken or began_elsewhere or side in self._found_closed
        return self.known.is_outer(side) and side not in self._gaps

    def record(self, side: Side, seen: Wall, *, revised: bool = False) -> None:
        """Weigh one reading. A revised reading takes back the last, which was from further away."""
        side, believed = self.shared(side), self.wall(side)
        if revised:
            self._found_closed.discard(side)
        outer, support = self.must_be_closed(side), self._support.get(side, 0)
        self.history.append(Reading(side, seen))
        if believed in (seen, Wall.UNKNOWN):
            self._settle(side, seen, revised=revised)
            self.conflict = max(0, self.conflict - (believed is seen))
            self._support[side] = min(max(0, support) + 1, MOST_SUPPORT)
            if side in self._gaps and seen is Wall.CLOSED:
                self._found_closed.add(side)
            return
        if side not in self._disputed:
            self._disputed[side] = believed, support
            self.contradictions.append(len(self.history) - 1)
            # A wall from an earlier run has no support, and may have been moved since.
            self.conflict += CONFLICT_PER_CONTRADICTION if support or outer else 0
        self._support[side] = support = (min(0, support) if outer else support) - 1
        if self.conflict >= CONFLICT_WHEN_LOST or support <= -OPENINGS_WHEN_LOST:
            self.lost_at = self.lost_at or side
        elif support <= 0 and not outer:
            self._set(side, Wall.UNKNOWN)

    def drove_through(self, side: Side) -> None:
        side = self.shared(side)
        self.history.append(Reading(side, Wall.OPEN, driven=True))
        self._settle(side, Wall.OPEN)
        self._support[side] = MOST_SUPPORT

    def needs_a_look(self, side: Side) -> bool:
        return self.wall(side) is Wall.UNKNOWN or self.shared(side) in self._disputed

    def was_disputed(self, side: Side) -> bool:
        return any(self.history[at].side == side for at in self.contradictions)

    def rests_on_one_reading(self, side: Side) -> bool:
        closed = self.known[side] is Wall.CLOSED and not self.known.is_outer(side)
        return closed and self._support.get(self.shared(side), 0) < CONFIRMED

    def has_read(self, side: Side) -> bool:
        return self.shared(side) in self._support

    def is_beyond_doubt(self, side: Side) -> bool:
        """Whether as many readings agree on this side as can count."""
        return self._support.get(self.shared(side), 0) >= MOST_SUPPORT

    def sure_of(self, sides: Iterable[Side], support: int) -> Walls:
        """Return the map with no inner walls but those of `sides` that have this much support."""
        sure = self.known.copy()
        kept = {side for side in map(self.shared, sides) if self._support.get(side, 0) >= support}
        for side in sure.inner_sides():
            if sure[side] is Wall.CLOSED and side not in kept:
                sure[side] = Wall.UNKNOWN
        return sure

    def confirmed(self, drawn: Walls | None) -> Walls:
        """The map without the walls that rest on one reading.

        A drawing or an earlier run's map that has a wall counts as one reading of it.
        """
        sure = self.known.copy()
        for side in self.known.differences(drawn or Walls(sure.size)):
            readings = self._support.get(side, 0) + (self.first[side] is Wall.CLOSED)
            if sure[side] is Wall.CLOSED and readings < CONFIRMED:
                sure[side] = Wall.UNKNOWN
        return sure

    def replayed(self, readings: Sequence[Reading]) -> "Map":
        """Return the map that these readings alone would have made."""
        again = Map(self.first.copy(), gaps=self._gaps)
        for side, wall, driven in readings:
            if driven:
                again.drove_through(side)
            else:
                again.record(side, wall)
        return again

    def adopt(self, other: "Map") -> None:
        for side in [*self.known.inner_sides(), *self._gaps]:
            self._set(side, other.known.physical(side))
        self.history, self._support, self._disputed = other.history, other._support, {}
        self.contradictions, self.changes = [], []
        self.conflict, self.lost_at = 0, None
        self._was_relocated = True
        self.corrections += 1

    def resize(self, size: Size, shift: tuple[int, int]) -> None:
        """Move a map that began blank into another rectangle, and forget what falls outside it.

        From then until `enclose`, any outer side may be open.
        """
        self.known.resize(size, shift)
        self.first = Walls(size)

        def moved(side: Side) -> Side | None:
            return (named := shifted(side, size, shift)) and self.shared(named)

        sides = {at: to for at, (side, *_) in enumerate(self.history) if (to := moved(side))}
        renumbered = {at: number for number, at in enumerate(sides)}
        self.history = [self.history[at]._replace(side=side) for at, side in sides.items()]
        self.contradictions = [renumbered[at] for at in self.contradictions if at in sides]
        self.changes = [renumbered[at] for at in self.changes if at in sides]
        self._found_closed = set(filter(None, map(moved, self._found_closed)))
        self._support = {to: n for side, n in self._support.items() if (to := moved(side))}
        self._disputed = {to: was for side, was in self._disputed.items() if (to := moved(side))}
        expected = {moved(side): wall for side, wall in self._gaps.items()}
        self._gaps = {side: expected.get(side, Wall.UNKNOWN) for side in self.known.outer_sides()}

    def enclose(self) -> None:
        """Allow no more gaps where the outer wall is confirmed."""
        for side in list(self._gaps):
            if self.wall(side) is Wall.CLOSED and self._support.get(side, 0) >= CONFIRMED:
                del self._gaps[side]

    def _settle(self, side: Side, wall: Wall, *, revised: bool = False) -> None:
        believed, support = self._disputed.pop(side, (None, 0))
        if believed is wall and revised and self.contradictions:
            self.conflict = max(0, self.conflict - CONFLICT_PER_CONTRADICTION)
            self.contradictions.pop()
        elif believed not in (None, wall):
            self.corrections += 1
            self.changes += [len(self.history) - 1] * (support >= CONFIRMED)
            recent = [at for at in self.changes if at > len(self.history) - RECENT_READINGS]
            # A place that was found by matching is more likely wrong than a wall that was read.
            misplaced = self._was_relocated and support > 0 and not revised
            if misplaced or len(recent) >= CHANGES_WHEN_LOST:
                self.lost_at = self.lost_at or side
        self._set(side, wall)

    def _set(self, side: Side, wall: Wall) -> None:
        if self.known.physical(side) is not wall:
            self.known.set_physical(side, wall)
            self._tell(Mapped(*side, wall))

    def shared(self, side: Side) -> Side:
        """Return one name for a wall, from whichever of its two cells it was seen."""
        cell, heading = side
        if heading in (Heading.NORTH, Heading.EAST) or self.known.is_outer(side):
            return side
        return cell.step(heading), heading.turned(Turn.ABOUT)
