"""What happens in a run, for whoever is watching."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from xagu.maze.geometry import Cell, Heading, Pose
from xagu.maze.walls import Wall
from xagu.protocol.messages import Command, State


class Phase(StrEnum):
    EXPLORE = "exploring"
    HOME = "coming home"
    RACE = "racing"


@dataclass(frozen=True)
class Began:
    phase: Phase


@dataclass(frozen=True)
class Decided:
    cells: Sequence[Cell]
    stack: Sequence[Cell]  # the planner's own, so copy it to keep it


@dataclass(frozen=True)
class Sent:
    number: int
    command: Command


@dataclass(frozen=True)
class Heard:
    state: State


@dataclass(frozen=True)
class Moved:
    pose: Pose


@dataclass(frozen=True)
class Mapped:
    """The map changed. A wall goes back to unknown when readings disagree."""

    cell: Cell
    heading: Heading
    wall: Wall


@dataclass(frozen=True)
class Polled:
    """The state of the link, after each wait on it."""

    round_trip_s: float
    resent_frames: int
    silent_s: float


Event = Began | Decided | Sent | Heard | Moved | Mapped | Polled
Listener = Callable[[float, Event], None]  # seconds since the run began, and what happened
