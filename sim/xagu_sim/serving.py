"""A simulated robot in real time, on a pseudo-terminal or a loopback socket."""

import os
import select
import socket
import sys
import time
from contextlib import suppress
from typing import NoReturn, Protocol

from xagu.errors import BadInput
from xagu.protocol import firmata
from xagu.protocol.frames import decode
from xagu.protocol.messages import Hello
from xagu_sim.avr.board import AvrBoard
from xagu_sim.avr.chip import BOOTLOADER_BAUD
from xagu_sim.port import SimulatedPort

SLICE_S = 0.002
MAX_CATCH_UP_S = 0.02
_GET_SYNC = b"\x30\x20"


class Outlet(Protocol):
    name: str

    def read(self, timeout_s: float) -> bytes: ...

    def write(self, data: bytes) -> None: ...

    def is_set_to(self, baud: int) -> bool: ...


class PtyOutlet:
    def __init__(self) -> None:
        if sys.platform == "win32":
            raise BadInput("Windows has no pseudo-terminals; add --tcp 0")
        import tty

        # Holding the client's end open too keeps ours from failing between clients.
        self._ours, theirs = os.openpty()
        tty.setraw(theirs)
        os.set_blocking(self._ours, False)
        self.name = os.ttyname(theirs)

    def read(self, timeout_s: float) -> bytes:
        return (
            os.read(self._ours, 4096) if select.select([self._ours], [], [], timeout_s)[0] else b""
        )

    def write(self, data: bytes) -> None:
        with suppress(BlockingIOError):  # nobody is listening, and a UART would not wait either
            os.write(self._ours, data)

    def is_set_to(self, baud: int) -> bool:
        import termios

        return bool(termios.tcgetattr(self._ours)[5] == getattr(termios, f"B{baud}"))


class TcpOutlet:
    """One client at a time, on loopback only."""

    def __init__(self, port: int) -> None:
        try:
            self._server = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise BadInput(
                f"cannot listen on TCP port {port}: {os.strerror(error.errno or 0)}"
            ) from error
        self._client: socket.socket | None = None
        self.name = f"socket://127.0.0.1:{self._server.getsockname()[1]}"

    def read(self, timeout_s: float) -> bytes:
        if not select.select([self._client or self._server], [], [], timeout_s)[0]:
            return b""
        if self._client is None:
            self._client = self._server.accept()[0]
            self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            self._client.setblocking(False)
            return b""
        with suppress(OSError):
            if data := self._client.recv(4096):
                return data
        self._client.close()
        self._client = None
        return b""

    def write(self, data: bytes) -> None:
        if self._client:
            with suppress(OSError):
                self._client.send(data)

    def is_set_to(self, baud: int) -> bool:
        return True


def serve(port: SimulatedPort, outlet: Outlet) -> NoReturn:
    """The board keeps running between clients, as it does behind Bluetooth."""
    reader = firmata.Reader(firmata.FROM_HOST)
    connection = None
    offset_s = time.monotonic() - port.now()
    while True:
        behind_s = time.monotonic() - offset_s - port.now()
        if data := outlet.read(max(0.0, SLICE_S - behind_s)):
            for message in reader.feed(data):
                frame = decode(message[2:-1])
                # A new connection is a new run, and whoever starts one puts the robot back.
                if frame and isinstance(frame.message, Hello) and frame.connection != connection:
                    connection = frame.connection
                    port.board.put_at_start()
            # A pty has no DTR line to reset the chip, so avrdude's first words stand in for it.
            uploading = data.startswith(_GET_SYNC) and outlet.is_set_to(BOOTLOADER_BAUD)
            if uploading and isinstance(port.board, AvrBoard):
                port.board.enter_bootloader()
            port.write(data)
        # On a busy machine the robot's clock slips. Racing ahead would starve it of heartbeats.
        offset_s = max(offset_s, time.monotonic() - port.now() - MAX_CATCH_UP_S)
        until_s = time.monotonic() - offset_s
        while port.now() < until_s:
            if sent := port.read(until_s - port.now()):
                outlet.write(sent)
