"""Port names that lead to a simulated robot, for users' own tests."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from threading import Event
from typing import Self

import serial

from xagu.maze.geometry import Cell
from xagu.maze.model import Maze
from xagu.robot.profile import Profile
from xagu.session.simulation import SimulatedPort, Simulation, Truth

MOCKED: dict[str, "MockedPort"] = {}
_numbers = count(1)

# For a xagu:// URL, pyserial looks in these packages for a module called protocol_xagu.
serial.protocol_handler_packages.append("xagu.session")


class MockedPort(str):
    """A port's name, with the simulated robot that stands behind it."""

    robot: Profile
    maze: Maze
    simulated: SimulatedPort | None  # None in real time, when it belongs to the serving thread
    ending: ExitStack  # closes what a test has left open, before the robot goes
    journal_folder: Callable[[], Path] | None = None  # for the API's journals, if they are wanted
    journals: list[Path]
    _truth: Truth

    def __new__(
        cls, name: str, robot: Profile, maze: Maze, truth: Truth, simulated: SimulatedPort | None
    ) -> Self:
        port = super().__new__(cls, name)
        port.robot, port.maze, port._truth, port.simulated = robot, maze, truth, simulated
        port.ending, port.journals = ExitStack(), []
        return port

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """Pickle and copy as the plain name."""
        return str, (str(self),)

    @property
    def true_cell(self) -> Cell:
        """The cell in which the simulated robot really stands."""
        return self._truth.true_cell

    @property
    def contacts(self) -> int:
        return self._truth.contacts

    def next_journal(self) -> Path | None:
        """Name the journal of one more connection, if journals are wanted."""
        if self.journal_folder is None:
            return None
        self.journals.append(self.journal_folder() / f"run-{len(self.journals) + 1}.jsonl")
        return self.journals[-1]


def on_own_clock(name: str) -> SimulatedPort | None:
    """Return the simulator behind a mocked port, unless that port runs in real time."""
    return MOCKED[name].simulated if name in MOCKED else None


@contextmanager
def mocked(
    simulation: Simulation, maze: Maze, robot: Profile, *, realtime: bool = False
) -> Iterator[MockedPort]:
    """Put a simulated robot behind a port name for the length of the block.

    `robot` is the profile that a host uses if none is named. The simulated build may differ.
    """
    with ExitStack() as stack:
        if realtime:
            tcp_port = None if hasattr(os, "openpty") else 0
            server = stack.enter_context(closing(simulation.server(maze, tcp_port)))
            thread, stop = stack.enter_context(ThreadPoolExecutor(1, "xagu_port")), Event()
            stack.callback(thread.submit(server.run, stop).result)  # raises what ended it early
            stack.callback(stop.set)
            port = MockedPort(server.name, robot, maze, server, None)
        else:
            simulated = simulation.open(maze)
            name = f"xagu://mocked-{next(_numbers)}"
            port = MockedPort(name, robot, maze, simulated.board, simulated)
        MOCKED[port] = port
        stack.callback(MOCKED.pop, port)
        stack.enter_context(port.ending)
        yield port
