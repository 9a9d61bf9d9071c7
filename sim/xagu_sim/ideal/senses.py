"""What the ideal robot's range sensors read, from the centre of a cell."""

import math

from xagu.maze.geometry import Cell, Heading, Pose, Turn
from xagu.maze.walls import Wall, Walls
from xagu.protocol.messages import PULSES_PER_TICK
from xagu.protocol.settings import NO_CURVE, NO_PIN, SensorSettings, Settings
from xagu_sim.world.arena import FORWARD

REACH_MM = 3000  # about as far as the firmware waits for an echo
FULL_SCALE_COUNTS = 1023


def is_open(walls: Walls, cell: Cell, heading: Heading) -> bool:
    """Return whether no wall stands on this side of a cell, which may be outside the maze."""
    for side in ((cell, heading), (cell.step(heading), heading.turned(Turn.ABOUT))):
        if walls.size.holds(side[0]):
            return walls.physical(side) is Wall.OPEN
    return True


class Senses:
    """The ideal robot's range sensors. Each is a thin ray, and so misses the ends of walls."""

    def __init__(self, walls: Walls, settings: Settings) -> None:
        self._walls, self._settings = walls, settings
        self._half_wall = settings.wall_mm / settings.cell_mm / 2
        self._seen: dict[Pose, tuple[int, ...]] = {}

    def read(self, pose: Pose) -> tuple[int, ...]:
        """Return the value of Readings.sensors at this pose."""
        if pose not in self._seen:
            self._seen[pose] = tuple(self._reading(s, pose) for s in self._settings.sensors)
        return self._seen[pose]

    def _reading(self, sensor: SensorSettings, pose: Pose) -> int:
        if sensor.input_pin == NO_PIN:
            return 0
        forward, cell_mm = FORWARD[pose.heading], self._settings.cell_mm
        place = complex(*pose.cell) + forward * complex(sensor.forward_mm, sensor.left_mm) / cell_mm
        aim = forward * complex(sensor.aim_forward, sensor.aim_left)
        range_mm = cell_mm * self._cast(place, aim, REACH_MM / cell_mm)
        if range_mm > REACH_MM:
            return 0
        return max(1, round(range_mm if sensor.curve == NO_CURVE else _light(sensor, range_mm)))

    def _cast(self, place: complex, aim: complex, reach: float) -> float:
        """Return the distance to the first wall's face, in cells centred on whole numbers."""
        nearest = math.inf
        for start, rate, heading in (
            (place.real, aim.real, Heading.EAST if aim.real > 0 else Heading.WEST),
            (place.imag, aim.imag, Heading.NORTH if aim.imag > 0 else Heading.SOUTH),
        ):
            way, row = (1 if rate > 0 else -1), round(start)
            while (gap := (row - start) * way + 0.5 - self._half_wall) < reach * abs(rate):
                length = gap / abs(rate)
                if self._is_wall(place + length * aim, heading):
                    nearest = reach = max(0.0, length)
                    break
                row += way
        return nearest

    def _is_wall(self, face: complex, heading: Heading) -> bool:
        """A wall reaches over the post at each of its ends."""
        along = 1j * FORWARD[heading] * self._half_wall
        for point in (face - along, face + along):
            cell = Cell(round(point.real), round(point.imag))
            if not is_open(self._walls, cell, heading):
                return True
        return False


def _light(sensor: SensorSettings, range_mm: float) -> float:
    """Return the light at this range, by the sensor's own curve read backwards."""
    curve, light = sensor.curve, 0.0
    for gain, offset_mm, least in zip(
        curve.gains, curve.offsets_mm, (*curve.joins, 0), strict=True
    ):
        if (light := (gain / max(range_mm - offset_mm, 1)) ** 2) >= least:
            break
    return min(light, PULSES_PER_TICK * FULL_SCALE_COUNTS)
