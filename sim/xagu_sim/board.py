"""What every simulated board offers."""

from typing import Protocol

from xagu.maze.geometry import Cell


class Board(Protocol):
    now_s: float

    def receive(self, data: bytes) -> None:
        """Bytes from the host, arriving now."""

    def advance(self, until_s: float) -> bytes:
        """Let time pass. Returns early with any bytes that the board sends."""

    def put_at_start(self) -> None:
        """What a user's hand does between runs."""

    @property
    def true_cell(self) -> Cell: ...

    @property
    def contacts(self) -> int: ...
