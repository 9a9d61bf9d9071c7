"""Carries the world to the emulated chip's pins and back, a slice of time at a time."""

from pathlib import Path

from xagu.protocol.settings import NO_PIN
from xagu.robot.pins import A0
from xagu_sim.avr.chip import BOOTLOADER_AT, CHANNELS, HZ, Chip
from xagu_sim.board import PhysicalBoard
from xagu_sim.world import infrared
from xagu_sim.world.sonar import BURST_US
from xagu_sim.world.world import World

SLICE_CYCLES = HZ // 600  # on purpose no divisor of the firmware's tick
SLICE_S = SLICE_CYCLES / HZ


class AvrBoard(PhysicalBoard):
    def __init__(self, world: World, image: Path, seed: int) -> None:
        super().__init__(world)
        self.chip = Chip(image, seed)
        self.outputs = self.chip.wires.outputs
        self._slices = 0
        self._echo_ends_s = [0.0] * len(world.sonars)
        wires, xor = self.chip.wires, world.build.drive.encoders == "xor"
        self._quarters_per_count = 1 if xor else 2
        for encoder, wheel in zip(wires.encoders, world.build.wheels, strict=True):
            encoder.clock_pin, encoder.b_pin = wheel.encoder_pins or (NO_PIN, NO_PIN)
            encoder.xor_clocked = xor
        wires.trigger_mask = sum(1 << sonar.trigger_pin for sonar in world.sonars)
        wires.noise, wires.flicker_hz = infrared.NOISE_COUNTS, infrared.FLICKER_HZ
        wires.emitter_pins[:] = [NO_PIN] * CHANNELS
        for sensor in world.infrareds:
            wires.emitter_pins[sensor.pin - A0] = sensor.emitter_pin
            wires.steady[sensor.pin - A0] = world.ambient_counts
            wires.flicker[sensor.pin - A0] = world.ambient_counts * infrared.FLICKER_DEPTH

    def reset(self) -> None:
        self.chip.reset()

    def enter_bootloader(self) -> None:
        self.chip.reset(BOOTLOADER_AT)
        self.advance(self.now_s + 0.01)

    def receive(self, data: bytes) -> None:
        self.chip.receive(data)

    def advance(self, until_s: float) -> bytes:
        wires = self.chip.wires
        while not wires.sent_count and (self._slices + 1) * SLICE_S <= until_s:
            self._run_slice()
        if not wires.sent_count:
            self.now_s = max(self.now_s, until_s)
        sent, wires.sent_count = bytes(wires.sent[: wires.sent_count]), 0
        return sent

    def _run_slice(self) -> None:
        world, chip, wires = self.world, self.chip, self.chip.wires
        world.step(self.outputs, SLICE_S)
        for encoder, motor in zip(wires.encoders, world.drivetrain.motors, strict=True):
            encoder.quarters = encoder.to_quarters
            encoder.to_quarters = motor.counts * self._quarters_per_count
        for sensor, counts in zip(world.infrareds, world.reflected(), strict=True):
            wires.lit[sensor.pin - A0] = counts
        if world.build.battery.pin:
            wires.steady[world.build.battery.pin - A0] = world.battery_counts

        first = self._slices * SLICE_CYCLES
        while chip.gauges.cycle < first + SLICE_CYCLES:
            chip.run(first, first + SLICE_CYCLES)
            if wires.triggered_pin != NO_PIN:
                self._ping(wires.triggered_pin, chip.gauges.cycle / HZ)
        self._slices += 1
        self.now_s = self._slices * SLICE_S

    def _ping(self, trigger_pin: int, now_s: float) -> None:
        for index, sonar in enumerate(self.world.sonars):
            if sonar.trigger_pin == trigger_pin and self._echo_ends_s[index] <= now_s:
                echo_us = self.world.echo_us(index, now_s)
                self._echo_ends_s[index] = now_s + (BURST_US + echo_us) / 1e6
                self.chip.echo(sonar.echo_pin, BURST_US, echo_us)
