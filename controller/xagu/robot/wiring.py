"""Whether a profile's pins can do what it asks of them."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from xagu.errors import BadInput
from xagu.robot.pins import A0, PIN_COUNT, pin_name
from xagu.robot.profile import WHEELS, Profile, Sonar

SERIAL_PINS = (0, 1)
INTERRUPT_PINS = (2, 3)
PWM_PINS = (5, 6, 9, 10)
TICK_TIMER_PINS = (3, 11)
ANALOG_ONLY_PINS = (A0 + 6, A0 + 7)


class Need(Enum):
    DIGITAL = auto()
    EMITTER = auto()  # several sensors may share one
    PWM = auto()
    INTERRUPT = auto()
    ANALOG = auto()


class Use(NamedTuple):
    key: str
    pin: int
    need: Need


def uses(profile: Profile) -> Iterator[Use]:
    for side, wheel in zip(WHEELS, profile.wheels, strict=True):
        yield Use(f"{side}.pwm_pin", wheel.pwm_pin, Need.PWM)
        for pin in wheel.direction_pins:
            yield Use(f"{side}.direction_pins", pin, Need.DIGITAL)
        for pin, need in zip(
            wheel.encoder_pins or (), (Need.INTERRUPT, Need.DIGITAL), strict=False
        ):
            yield Use(f"{side}.encoder_pins", pin, need)
    for name, sensor in profile.sensors.items():
        if isinstance(sensor, Sonar):
            yield Use(f"sonar.{name}.trigger_pin", sensor.trigger_pin, Need.DIGITAL)
            yield Use(f"sonar.{name}.echo_pin", sensor.echo_pin, Need.DIGITAL)
        else:
            yield Use(f"infrared.{name}.pin", sensor.pin, Need.ANALOG)
            yield Use(f"infrared.{name}.emitter_pin", sensor.emitter_pin, Need.EMITTER)
    if profile.drive.enable_pin is not None:
        yield Use("drive.enable_pin", profile.drive.enable_pin, Need.DIGITAL)
    if profile.battery.pin is not None:
        yield Use("battery.pin", profile.battery.pin, Need.ANALOG)


def check_wiring(profile: Profile) -> None:
    taken: dict[int, Use] = {}
    for use in uses(profile):
        other = taken.setdefault(use.pin, use)
        if other is not use and not (other.need is use.need is Need.EMITTER):
            raise BadInput(f"{other.key} and {use.key} are both {pin_name(use.pin)}")
    for use in uses(profile):
        if cause := _unfit(use, profile.board):
            raise BadInput(f"{use.key} is {pin_name(use.pin)}, {cause}")


def _unfit(use: Use, board: str) -> str | None:
    if use.pin in SERIAL_PINS:
        return "which carries the serial link"
    if use.pin >= PIN_COUNT[board]:
        return "which an Uno does not have"
    if use.need is Need.ANALOG:
        return "but it needs an analog pin" if use.pin < A0 else None
    if use.pin in ANALOG_ONLY_PINS:
        return "which is an analog input only"
    if use.need is Need.INTERRUPT and use.pin not in INTERRUPT_PINS:
        return "but an encoder's first pin needs an interrupt; use D2 or D3"
    if use.need is Need.PWM and use.pin in TICK_TIMER_PINS:
        return "whose PWM comes from Timer2, which runs the control tick; use D5, D6, D9 or D10"
    if use.need is Need.PWM and use.pin not in PWM_PINS:
        return "which has no PWM; use D5, D6, D9 or D10"
    return None
