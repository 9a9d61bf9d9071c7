"""From where a wall has stopped it on a racing line, back to the middle of a cell."""

import cmath

import numpy as np

from xagu.device.device import Device
from xagu.device.steps import Sweep
from xagu.protocol.messages import BEND_UNITS_PER_CELL, Nudge

CREEP_MM_S = 150
BACKING_UNITS = 6  # of the line, taken as one arc


def regain_centre(device: Device, sweep: Sweep, units: int) -> None:
    """It ends square to the cell that it is in, as it entered it, and armed afresh."""
    profile, cell, corridor = device.profile, sweep.cell_at(units), sweep.line.corridor
    cell_mm, arm_mm = profile.maze.cell_mm, profile.chassis.track_mm / 2
    places, headings = sweep.trace.places * cell_mm, sweep.trace.headings_rad
    way = corridor.ways[cell + 1]
    centre = corridor.gates[cell] + way * cell_mm / 2

    def nudge(forward_mm: float, rad: float) -> None:
        device.perform(Nudge(float(forward_mm), float(rad * arm_mm), CREEP_MM_S))

    def room_mm(at: int) -> float:
        """To spin in. The side by which it came is open, and any other may be a wall."""
        spot = (places[at] - centre) / way
        return float(cell_mm / 2 - max(spot.real, abs(spot.imag)))

    in_cell = range(max(0, units - 2 * BEND_UNITS_PER_CELL), units + 1)
    spot = max((at for at in in_cell if sweep.cell_at(at) == cell), key=room_mm)
    device.arm(profile.changed({"motion.wall_correction": False}))
    for at in range(units, spot, -BACKING_UNITS):
        to = max(spot, at - BACKING_UNITS)
        nudge((to - at) * cell_mm / BEND_UNITS_PER_CELL, headings[to] - headings[at])
    toward, facing = centre - places[spot], np.exp(1j * headings[spot])
    forward = 1 if (toward / facing).real >= 0 else -1
    if abs(toward) > cell_mm / BEND_UNITS_PER_CELL:
        nudge(0, cmath.phase(forward * toward / facing))
        nudge(forward * abs(toward), 0)
        facing = forward * toward
    nudge(0, cmath.phase(way / facing))
    device.arm(profile, (0, 0, 0))
