"""The interface of every simulated board, and the base of those that run in the physics world."""

from abc import ABC, abstractmethod

from xagu.maze.geometry import Cell
from xagu.maze.model import Maze
from xagu_sim.eavesdropper import Eavesdropper
from xagu_sim.faults import Incident
from xagu_sim.serial_line import LinkQuality
from xagu_sim.world.world import World


class Board(ABC):
    """A simulated board with its robot, which a SimulatedPort talks to."""

    now_s = 0.0
    link = LinkQuality()

    @abstractmethod
    def receive(self, data: bytes) -> None:
        """Take bytes that arrive from the host now."""

    @abstractmethod
    def advance(self, until_s: float) -> bytes:
        """Let time pass. Returns early with any bytes that the board sends."""

    @abstractmethod
    def reset(self) -> None: ...

    @abstractmethod
    def suffer(self, incident: Incident) -> None:
        """Apply a mishap to the robot's body."""

    @abstractmethod
    def rebuild(self, maze: Maze) -> None:
        """Change the maze, as when someone puts up a wall or takes one down."""

    @abstractmethod
    def put_at_start(self) -> None:
        """Put the robot back in the start cell, as a user does between runs."""

    @property
    @abstractmethod
    def true_cell(self) -> Cell: ...

    @property
    @abstractmethod
    def strayed_cells(self) -> float:
        """The furthest that the robot's axle has been outside the outer wall, or else 0."""

    @property
    @abstractmethod
    def contacts(self) -> int: ...

    @property
    @abstractmethod
    def motors_on(self) -> bool: ...


class PhysicalBoard(Board):
    """A board that runs the real firmware against a World."""

    def __init__(self, world: World) -> None:
        self.world, self.link = world, world.link
        self._eavesdropper = Eavesdropper()

    def receive(self, data: bytes) -> None:
        self._eavesdropper.hear_host(data)
        self._receive(data)

    @property
    @abstractmethod
    def eeprom(self) -> memoryview:
        """The first kilobyte of the EEPROM, which outlasts a reset."""

    @abstractmethod
    def _receive(self, data: bytes) -> None: ...

    @abstractmethod
    def _run(self, until_s: float) -> bytes:
        """Run the chip and the world to about `until_s`, or until the chip sends bytes."""

    def advance(self, until_s: float) -> bytes:
        world = self.world
        while True:
            stop_s = min(until_s, world.track_at_s)
            sent = self._run(stop_s)
            self.now_s = max(self.now_s, world.physics.now_s if sent else stop_s)
            if sent and self._eavesdropper.listening:
                world.squaring_up = self._eavesdropper.hear_board(sent)
            if self.now_s >= world.track_at_s:
                world.note_pose()
            if sent or self.now_s >= until_s:
                return sent

    def suffer(self, incident: Incident) -> None:
        self.world.suffer(incident)

    def rebuild(self, maze: Maze) -> None:
        self.world.rebuild(maze)

    def put_at_start(self) -> None:
        self.world.put_at_start()

    @property
    def true_cell(self) -> Cell:
        return self.world.true_cell

    @property
    def strayed_cells(self) -> float:
        return self.world.physics.strayed_cells

    @property
    def contacts(self) -> int:
        return self.world.contacts

    @property
    def motors_on(self) -> bool:
        return self.world.motors_on
