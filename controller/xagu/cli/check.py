from collections.abc import Callable

import typer
from rich.text import Text

from xagu.cli import options as opt
from xagu.cli import simulators as sims
from xagu.cli.keyboard import agrees, at_terminal, keys
from xagu.cli.terminal import FAULT, out
from xagu.cli.workbench import Choice, connected, own_file, save
from xagu.robot.profile import Changes
from xagu.setup.bring_up import HAND_MM, SIDES, Hands, bring_up
from xagu.setup.rig import Rig

MARKS = {True: ("ok     ", "green"), False: ("WRONG  ", "bold red"), None: ("untried", "yellow")}


class Instructions:
    """Tells the user what to do, and waits for them or has a simulated person do it."""

    def __init__(self, rig: Rig, typed: set[str], stand_in: Hands | None) -> None:
        self._rig, self._typed, self._stand_in = rig, typed, stand_in

    def lift(self) -> None:
        self._ask(
            "Stand the robot on a box, wheels in the air and nothing near.", lambda h: h.lift()
        )

    def put_in_cell(self) -> None:
        words = "Put it in the start cell, tail on the back wall. It will shuffle about."
        self._ask(words, lambda hands: hands.put_in_cell())

    def turn_wheel(self, side: int) -> None:
        self._ask(
            f"Turn the {SIDES[side]} wheel forward, once round.", lambda h: h.turn_wheel(side)
        )

    def cover(self, sensor: str) -> None:
        words = f"Hold a card {HAND_MM // 10} cm from the {sensor.replace('_', ' ')} sensor only."
        self._ask(words, lambda hands: hands.cover(sensor))

    def _ask(self, words: str, act: Callable[[Hands], None]) -> None:
        out.print(
            f"{words} {'(Simulated.)' if self._stand_in else 'Then press Enter.'}", style="dim"
        )
        if self._stand_in:
            act(self._stand_in)
            return
        self._typed.clear()
        while not self._typed & {"\r", "\n"}:
            self._rig.watch(0)


def check(
    port: opt.PortName = None,
    robot: opt.Robot = None,
    baud: opt.Baud = None,
    yes: opt.Yes = False,
    sim: sims.SimOption = None,
    world: sims.WorldOption = sims.WorldName.NOMINAL,
    built_as: sims.BuiltAs = None,
    miswire: sims.Miswire = None,
    seed: opt.Seed = 0,
) -> None:
    """Try STOP, the motors, encoders, sensors and battery, and mend the profile's wiring."""
    profile, choice = opt.load_robot(robot), Choice(port, sim, baud, world, seed, built_as, miswire)
    choice.require_pins()
    asking = at_terminal() and not yes
    cures: Changes = {}
    incurable = False
    with connected(choice, profile) as link, keys() as take_keys:
        typed: set[str] = set()
        rig = Rig(link, profile, lambda: typed.update(take_keys()))
        stand_in = sims.hands_for(link.port, rig.watch)
        for verdict in bring_up(
            rig, Instructions(rig, typed, stand_in) if stand_in or asking else None
        ):
            words = f" {verdict.part}: {verdict.words}".replace("front_", "front ")
            out.print(Text.assemble(MARKS[verdict.passed], words))
            cures |= verdict.cure
            incurable |= verdict.passed is False and not verdict.cure

    mended = False
    if cures:
        out.print("These changes to the profile match it to the robot:")
        for key, value in cures.items():
            out.print(f"  {key} = {opt.as_toml(value)}")
        if not own_file(robot) or yes or (asking and agrees("Make them?")):
            out.print(save(robot, cures))
            mended = bool(own_file(robot))
        else:
            out.print("The profile is unchanged. --yes makes them.")
    if incurable or (cures and not mended):
        raise typer.Exit(FAULT)
    out.print("Next: xagu calibrate")
