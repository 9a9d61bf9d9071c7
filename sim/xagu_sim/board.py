"""What every simulated board offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from xagu.maze.geometry import Cell
from xagu_sim.faults import Incident
from xagu_sim.world.world import World


class Board(ABC):
    now_s = 0.0

    @abstractmethod
    def receive(self, data: bytes) -> None:
        """Bytes from the host, arriving now."""

    @abstractmethod
    def advance(self, until_s: float) -> bytes:
        """Let time pass. Returns early with any bytes that the board sends."""

    @abstractmethod
    def reset(self) -> None: ...

    @abstractmethod
    def suffer(self, incident: Incident) -> None:
        """Any mishap of the robot's body."""

    @abstractmethod
    def put_at_start(self) -> None:
        """What a user's hand does between runs."""

    @property
    @abstractmethod
    def true_cell(self) -> Cell: ...

    @property
    @abstractmethod
    def contacts(self) -> int: ...

    @property
    @abstractmethod
    def motors_on(self) -> bool: ...


class PhysicalBoard(Board):
    outputs: Sequence[int]  # by pin, from 0 to 255

    def __init__(self, world: World) -> None:
        self.world = world

    def suffer(self, incident: Incident) -> None:
        self.world.suffer(incident)

    def put_at_start(self) -> None:
        self.world.put_at_start()

    @property
    def true_cell(self) -> Cell:
        return self.world.true_cell

    @property
    def contacts(self) -> int:
        return self.world.chassis.contacts

    @property
    def motors_on(self) -> bool:
        return any(self.world.duties(self.outputs))
