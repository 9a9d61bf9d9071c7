"""A serial port with a simulated board behind it. Time passes only in `read`."""

from collections import deque

from xagu_sim.board import Board

BITS_PER_BYTE = 10
_INSTANT_S = 1e-6


class Line:
    """One direction of the link. Bytes take time to send and to travel, and never overtake."""

    def __init__(self, baud: int, delay_s: float) -> None:
        self._byte_s = BITS_PER_BYTE / baud
        self._delay_s = delay_s
        self._free_s = 0.0
        self._travelling: deque[tuple[float, bytes]] = deque()

    def put(self, now_s: float, data: bytes) -> None:
        self._free_s = max(self._free_s, now_s + self._delay_s) + len(data) * self._byte_s
        self._travelling.append((self._free_s, data))

    def next_arrival_s(self, latest_s: float) -> float:
        return min(self._travelling[0][0], latest_s) if self._travelling else latest_s

    def take(self, now_s: float) -> bytes:
        data = b""
        while self._travelling and self._travelling[0][0] <= now_s:
            data += self._travelling.popleft()[1]
        return data


class SimulatedPort:
    name = "the simulator"

    def __init__(self, board: Board, baud: int = 115200, round_trip_s: float = 0.0) -> None:
        self.board = board
        self._board_baud = self._host_baud = baud
        self._down = Line(baud, round_trip_s / 2)
        self._up = Line(baud, round_trip_s / 2)

    def write(self, data: bytes) -> None:
        if self._host_baud == self._board_baud:
            self._down.put(self.now(), data)

    def read(self, timeout_s: float) -> bytes:
        board = self.board
        deadline_s = board.now_s + max(timeout_s, _INSTANT_S)
        while not (data := self._up.take(board.now_s)) and board.now_s < deadline_s:
            if arrived := self._down.take(board.now_s):
                board.receive(arrived)
            if sent := board.advance(
                self._up.next_arrival_s(self._down.next_arrival_s(deadline_s))
            ):
                self._up.put(board.now_s, sent)
        return data

    def now(self) -> float:
        return self.board.now_s

    def set_baud(self, baud: int) -> None:
        self._host_baud = baud

    def close(self) -> None:
        """There is nothing to release."""
