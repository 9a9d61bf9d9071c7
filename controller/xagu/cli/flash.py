from pathlib import Path
from typing import Annotated

import typer

from xagu.cli import options as opt
from xagu.cli.terminal import out, printable
from xagu.errors import BadInput
from xagu.files import write_atomically
from xagu.firmware.sketch import write_sketch
from xagu.firmware.toolchain import build_hex
from xagu.link.client import BAUD_RATES
from xagu.session.flashing import flash_board
from xagu.session.robots import require_named, robot_named


def flash(
    robot: opt.Robot = None,
    port: Annotated[
        str | None, typer.Option("--port", metavar="PORT", help="The board's USB port, or auto.")
    ] = None,
    hex_file: Annotated[
        Path | None, typer.Option("--hex", metavar="FILE", help="Only write the image.")
    ] = None,
    sketch: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only write a folder for the Arduino IDE.")
    ] = None,
    baud: opt.Baud = None,
    force: opt.Force = False,
) -> None:
    """Build the sketch, and upload it to an Uno, a Nano or a Mega."""
    if [port, hex_file, sketch].count(None) != 2:
        raise BadInput("give one of --port PORT, --hex FILE and --sketch DIR")
    if port is not None:
        require_named(robot)
    profile = robot_named(robot)
    baud, parts = baud or profile.baud, profile.part_kinds
    if baud not in BAUD_RATES:
        raise BadInput(f"--baud must be one of {', '.join(map(str, sorted(BAUD_RATES)))}")
    if sketch is not None:
        done = f"Open {write_sketch(sketch, baud, parts)} in the Arduino IDE, and upload it."
    elif hex_file is not None:
        write_atomically(
            hex_file, build_hex(baud, parts).read_bytes(), overwrite=force, suffixes=[".hex"]
        )
        done = f"Wrote {hex_file}."
    else:
        assert port is not None
        done = f"Uploaded to {flash_board(profile, port, baud)}."
    out.print(
        printable(done),
        f"The sketch talks at {baud} baud.",
        printable(f'It is built for the parts of the robot "{profile.name}".'),
    )
