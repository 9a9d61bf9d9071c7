from typing import Any

from rich.table import Table

from xagu.cli import options as opt
from xagu.cli import simulators as sims
from xagu.cli.keyboard import at_terminal, keys, wait_for_go
from xagu.cli.terminal import out, print_json, say
from xagu.cli.workbench import Choice, connected, save
from xagu.robot.profile import Profile
from xagu.setup import calibration
from xagu.setup.findings import Finding, changes_of
from xagu.setup.rig import Rig

SHOWN_BEAMS_MM = (40, 70, 120)


def calibrate(
    port: opt.PortName = None,
    robot: opt.Robot = None,
    baud: opt.Baud = None,
    cell_mm: opt.CellSize = None,
    yes: opt.Yes = False,
    as_json: opt.AsJson = False,
    sim: sims.SimOption = None,
    world: sims.WorldOption = sims.WorldName.NOMINAL,
    built_as: sims.BuiltAs = None,
    miswire: sims.Miswire = None,
    seed: opt.Seed = 0,
) -> None:
    """Measure the motors, wheels and sensors in a three-walled cell, and save them."""
    profile = opt.load_robot(robot, cell_mm)
    choice = Choice(port, sim, baud, world, seed, built_as, miswire)
    choice.require_pins()
    with connected(choice, profile) as link:
        if port and at_terminal() and not (yes or as_json):
            wait_for_go(
                f"Put the robot in a {profile.maze.cell_mm:g} mm cell of three walls, with its "
                "tail on the middle of the back wall and a cell's room ahead."
            )
        with keys() as typed:
            began_s = link.port.now()
            findings = calibration.calibrate(
                Rig(link, profile, typed), lambda step: say(f"{step}...", beside_json=as_json)
            )
            seconds = round(link.port.now() - began_s, 1)

    if as_json:
        print_json({"robot_seconds": seconds, "findings": [f._asdict() for f in findings]})
    else:
        out.print(_table(profile, findings))
    say(f"It took {seconds:.0f} s. {save(robot, changes_of(findings))}", beside_json=as_json)


def _table(old: Profile, findings: list[Finding]) -> Table:
    new = old.changed(changes_of(findings))
    table = Table("setting", "old", "new", "fit", box=None, pad_edge=False)
    for column in table.columns[:3]:
        column.no_wrap = True
    for key, _, quality in findings:
        table.add_row(key, _shown(old, key), _shown(new, key), quality)
    if old.infrared:
        table.caption = f"Curves are shown at {', '.join(map(str, SHOWN_BEAMS_MM))} mm."
    return table


def _shown(profile: Profile, key: str) -> str:
    section, name = key.split(".")[:2]
    part: Any = getattr(profile, section)
    if section == "infrared":
        return " ".join(f"{getattr(part, name).faintness(mm) ** -2:.0f}" for mm in SHOWN_BEAMS_MM)
    value = profile.counts_per_mm(part) if name == "counts_per_mm" else profile.value_of(key)
    return f"{value:.4g}" if isinstance(value, float) else opt.as_toml(value)
