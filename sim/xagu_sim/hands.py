"""A simulated person, who holds the simulated robot while its wiring is checked."""

import math
from collections.abc import Callable

from xagu_sim.faults import Incident, Mishap
from xagu_sim.world.world import World

TURN_STEPS = 20
STEP_S = 0.05


class SimulatedHands:
    def __init__(self, world: World, wait: Callable[[float], object]) -> None:
        self._world = world
        self._wait = wait

    def lift(self) -> None:
        self._world.suffer(Incident(0, Mishap.LIFT))

    def put_in_cell(self) -> None:
        self._world.hand = None
        self._world.put_at_start()

    def turn_wheel(self, side: int) -> None:
        world = self._world
        motor = world.drivetrain.motors[side]
        turn_mm = math.pi * world.build.drive.wheel_mm * world.random.uniform(0.95, 1.05)
        for _ in range(TURN_STEPS):
            motor.counts += turn_mm / TURN_STEPS * motor.counts_per_mm
            self._wait(STEP_S)

    def cover(self, sensor: str) -> None:
        self._world.hand = (
            list(self._world.build.sensors).index(sensor),
            self._world.random.uniform(40, 90),
        )
