from rich.table import Table

from xagu.cli import options as opt
from xagu.cli.terminal import out, print_json, printable
from xagu.link.discovery import devices


def ports(as_json: opt.AsJson = False) -> None:
    """List the serial ports, without opening any."""
    found = devices()
    if as_json:
        print_json({"ports": [device._asdict() for device in found]})
    elif not found:
        out.print("There are no serial ports. Plug the robot in by USB, or pair its Bluetooth.")
    else:
        table = Table("port", "USB id", "description", box=None, pad_edge=False)
        for name, usb_id, description in found:
            table.add_row(printable(name), usb_id or "none", printable(description))
        out.print(table)
        out.print("`--port auto` tries those with a USB id. Name a Bluetooth port yourself.")
