"""A blind infrared sensor looks like open space, so it is found out only after a fault."""

from xagu.protocol.messages import PULSES_PER_TICK, Readings
from xagu.protocol.settings import Eye

NOISE_COUNTS = 5 * PULSES_PER_TICK
WALL_COUNTS = 20 * PULSES_PER_TICK
LEAST_READINGS = 2


class Blame:
    def __init__(self) -> None:
        self._dark_readings = dict.fromkeys(Eye, 0)

    def note(self, readings: Readings) -> None:
        """Only readings in which another sensor saw something count against one."""
        for eye in Eye:
            if readings.sensors[eye] > NOISE_COUNTS:
                self._dark_readings[eye] = 0
            elif max(readings.sensors) > WALL_COUNTS:
                self._dark_readings[eye] += 1

    def hint(self) -> str:
        eye = max(Eye, key=self._dark_readings.__getitem__)
        if self._dark_readings[eye] < LEAST_READINGS:
            return ""
        name = "front" if eye >= Eye.FRONT else eye.name.lower()
        return f" (the {name} sensor had been seeing nothing, so it may be dead or stuck)"
