"""What a robot senses at this moment."""

from rich.table import Table

from xagu.protocol.messages import PULSES_PER_TICK, Readings, State, unpack_walls
from xagu.robot.profile import Profile

BAR_CHARACTERS = 40
WALL_WORDS = ("not seen", "open", "wall")


def dashboard(profile: Profile, state: State, readings: Readings | None, *, blocked: bool) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_row("robot", "stopped by a wall" if blocked else state.mode.name.lower())
    walls = zip(("left", "front", "right"), unpack_walls(state.walls).values(), strict=True)
    table.add_row("walls", ", ".join(f"{side} {WALL_WORDS[seen]}" for side, seen in walls))
    if state.battery_mv:
        table.add_row("battery", f"{state.battery_mv / 1000:.1f} V")
    if readings:
        table.add_row("encoders", "left {}, right {}".format(*readings.counts))
        for name, raw in zip(profile.sensors, readings.sensors, strict=False):
            value = max(0, raw if profile.sonar else round(raw / PULSES_PER_TICK))
            words = f"{value} mm" if value else "no echo"
            bar = "#" * min(BAR_CHARACTERS, round(value**0.5 * BAR_CHARACTERS / 32))
            table.add_row(name.replace("_", " "), f"{words if profile.sonar else value:>8}  {bar}")
    return table
