"""Putting a robot's sketch on its board."""

from xagu.errors import BadInput
from xagu.firmware.toolchain import build_hex, upload
from xagu.link.discovery import AUTO, usb_ports
from xagu.link.port import SerialPort
from xagu.robot.profile import Profile


def flash_board(profile: Profile, port: str, baud: int) -> str:
    """Returns the port, which `auto` leaves to be found."""
    if port == AUTO:
        port, *others = usb_ports()
        if others:
            raise BadInput(f"{port} and {others[0]} are both USB ports; name the robot's")
    SerialPort(port, baud).close()  # it explains a missing or busy port better than avrdude
    upload(build_hex(baud, profile.part_kinds), port, profile.board)
    return port
