"""The events that a run sends to its listeners, such as the journal and the live view."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from xagu.device.device import Traffic
from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.walls import Wall
from xagu.planning.planner import Outcome


class Phase(StrEnum):
    """The stages of a run, in the words that the live view shows."""

    WARM_UP = "learning its motors"
    GRIP = "trying its tyres"
    EXPLORE = "exploring"
    SURVEY = "mapping the rest"
    HOME = "coming home"
    CONFIRM = "reading walls again"
    RACE = "racing"
    CHECK = "checking its place"
    TEST = "testing its motors; keep clear"


@dataclass(frozen=True)
class Began:
    """A phase began. A race also has its estimated time and its speed."""

    phase: Phase
    estimate_s: float | None = None
    speed: float | None = None


@dataclass(frozen=True)
class Measured:
    """The size of the maze's cells was measured in the start cell."""

    cell_mm: float
    sigma_mm: float


@dataclass(frozen=True)
class Raced:
    """A race ended: the robot has come to rest in what it takes for the goal."""

    seconds: float


@dataclass(frozen=True)
class Decided:
    """The next cells to drive through were chosen."""

    cells: Sequence[Cell]
    stack: Sequence[Cell]  # the planner's own, so copy it to keep it


@dataclass(frozen=True)
class Moved:
    """The robot turned, or entered a cell."""

    pose: Pose
    found: bool = False  # True if the robot was relocated there, and did not drive


@dataclass(frozen=True)
class Mapped:
    """The map changed. A wall goes back to unknown when readings disagree."""

    cell: Cell
    heading: Heading
    wall: Wall


@dataclass(frozen=True)
class Resized:
    """The map of a search for the exit changed its size, and each cell moved by `shift`."""

    size: Size
    shift: tuple[int, int]

    def cells(self, cells: Iterable[Cell]) -> list[Cell]:
        """Return where the cells are now, without those that have fallen outside the map."""
        moved = (Cell(x + self.shift[0], y + self.shift[1]) for x, y in cells)
        return list(filter(self.size.holds, moved))

    def pose(self, pose: Pose) -> Pose:
        """Return where a pose is now. It must be one that stays on the map."""
        (cell,) = self.cells([pose.cell])
        return Pose(cell, pose.heading)


@dataclass(frozen=True)
class Found:
    """A search for the exit has mapped the maze. The goal is the last cell inside each exit."""

    goal: Sequence[Cell]


@dataclass(frozen=True)
class Noted:
    """A user's program marked a cell."""

    cell: Cell
    kind: str  # "color" or "text"
    value: str  # empty to clear it


@dataclass(frozen=True)
class Loaded:
    """A learner's program is about to run."""

    name: str
    source: str


@dataclass(frozen=True)
class Stepped:
    """A learner's program came to a line of its source, counted from 1."""

    line: int


@dataclass(frozen=True)
class Printed:
    """A learner's program printed a line."""

    text: str


@dataclass(frozen=True)
class Ended:
    """The run ended."""

    outcome: Outcome
    fault: str | None
    lost: bool
    route: Sequence[Cell] | None
    causes: Sequence[str] = ()
    reason: str | None = None  # for giving up, where the outcome does not say it all


Event = (
    Began
    | Measured
    | Raced
    | Decided
    | Moved
    | Mapped
    | Resized
    | Found
    | Noted
    | Loaded
    | Stepped
    | Printed
    | Ended
    | Traffic
)
Listener = Callable[[float, Event], None]  # seconds since the run began, and what happened
