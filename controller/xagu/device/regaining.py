"""From where a wall has stopped it on a racing line, back to the middle of a cell."""

import cmath

import numpy as np

from xagu.device.device import Device
from xagu.device.facing import look_ahead
from xagu.device.steps import Sweep
from xagu.protocol.messages import BEND_UNITS_PER_CELL, Nudge

CREEP_MM_S = 150
BACKING_UNITS = 6  # of the line, taken as one arc
LATE_UNITS = 20  # after touching a wall, that the wheels may take to feel it
PRESSED_MM, NEAR_UNITS = 40, 8  # from a lens and from the nose, to a wall that it may have touched
SCRAPED = 0.6  # of the way along a wall that its wheels would have taken it


def regain_centre(device: Device, sweep: Sweep, noticed: int, stopped: int) -> int:
    """Returns the cell of the corridor that it is in. It faces the way on, and is armed afresh.

    It noticed the wall and came to rest that many units along the line, as its wheels counted.
    """
    profile, corridor = device.profile, sweep.line.corridor
    cell_mm, arm_mm = profile.maze.cell_mm, profile.chassis.track_mm / 2
    places, headings = sweep.trace.places * cell_mm, sweep.trace.headings_rad

    def nudge(forward_mm: float, rad: float) -> None:
        device.perform(Nudge(float(forward_mm), float(rad * arm_mm), CREEP_MM_S))

    device.arm(profile.changed({"motion.wall_correction": False}))
    touched = stopped
    if not look_ahead(device).nearest_mm > PRESSED_MM:  # or blind
        near = (at for at in _touches(sweep) if noticed - LATE_UNITS <= at <= stopped + NEAR_UNITS)
        touched = min(stopped, max(near, default=stopped))
    cell = sweep.cell_at(touched)
    way, onward = corridor.ways[cell + 1], corridor.ways[cell + 2]
    centre = corridor.gates[cell] + way * cell_mm / 2
    # From there its wheels spun, and it only scraped along the wall.
    spun = (places[stopped] - places[touched]) / onward
    places = places - complex(spun.real, (1 - SCRAPED) * spun.imag) * onward

    def room_mm(at: int) -> float:
        """To spin in. The side by which it came is open, and any other may be a wall."""
        spot = (places[at] - centre) / way
        return float(cell_mm / 2 - max(spot.real, abs(spot.imag), -spot.real - cell_mm / 4))

    behind = range(stopped, max(0, stopped - BEND_UNITS_PER_CELL) - 1, -1)
    spot = max(behind, key=room_mm)
    for at in range(stopped, spot, -BACKING_UNITS):
        to = max(spot, at - BACKING_UNITS)
        nudge((to - at) * cell_mm / BEND_UNITS_PER_CELL, headings[to] - headings[at])
    toward, facing = centre - places[spot], np.exp(1j * headings[spot])
    if abs(toward) > cell_mm / BEND_UNITS_PER_CELL:
        forward = 1 if (toward / facing).real >= 0 else -1
        nudge(0, cmath.phase(forward * toward / facing))
        nudge(forward * abs(toward), 0)
        facing = forward * toward
    nudge(0, cmath.phase(onward / facing))
    device.arm(profile, _by_wall_ahead(device))
    return cell


def _touches(sweep: Sweep) -> list[int]:
    """Where the body would first touch a wall across each side that the line leaves a cell by."""
    corridor, traced = sweep.line.corridor, sweep.trace
    outline = np.outer(np.exp(1j * traced.headings_rad), corridor.shape.outline)
    corners = traced.places[:, None] * corridor.shape.cell_mm + outline
    touches, at = [], 0
    for gate, way in zip(corridor.gates[1:], corridor.ways[2:], strict=False):
        spots, (cell_mm, wall_mm) = (corners[at:] - gate) / way, corridor.shape[:2]
        past = (spots.real > -wall_mm / 2) & (abs(spots.imag) < cell_mm / 2)
        touches.append(at := at + int(np.argmax(past.any(axis=1))))
    return touches


def _by_wall_ahead(device: Device) -> tuple[float, float, float]:
    """Its pose in its cell. A bump may have turned it, and the front pair can tell by how much."""
    profile, look = device.profile, look_ahead(device)
    ahead_mm = profile.half_width_mm - look.gap_mm
    near = abs(ahead_mm) < profile.maze.cell_mm / 5
    return (ahead_mm, 0, look.turned_rad) if near else (0, 0, 0)
