"""The mistakes that people make with a robot's wires, as changes to how it is built."""

from itertools import combinations

from xagu.errors import BadInput
from xagu.robot.profile import WHEELS, Changes, Profile

_NOWHERE = "D0"  # the firmware never drives or reads the serial pins


def miswirings(robot: Profile) -> dict[str, Changes]:
    section = robot.sensor_section
    sensor_keys = ("trigger_pin", "echo_pin") if robot.sonar else ("pin", "emitter_pin")
    found = {
        "swapped-motors": robot.swap(WHEELS, ("pwm_pin", "direction_pins")),
        "swapped-encoders": robot.swap(WHEELS, ("encoder_pins",)),
    }
    for name, wheel in zip(WHEELS, robot.wheels, strict=True):
        side, counts = name.removesuffix("_wheel"), robot.counts_per_mm(wheel)
        found |= {
            f"reversed-{side}-motor": {f"{name}.motor_reversed": not wheel.motor_reversed},
            f"loose-{side}-motor": {f"{name}.pwm_pin": _NOWHERE},
            f"reversed-{side}-encoder": {f"{name}.encoder_reversed": not wheel.encoder_reversed},
            f"doubled-{side}-encoder": {f"{name}.counts_per_mm": 2 * counts},
            f"loose-{side}-encoder": {f"{name}.encoder_pins": [_NOWHERE, _NOWHERE]},
        }
    for one, other in combinations(robot.sensors, 2):
        pair = f"{section}.{one}", f"{section}.{other}"
        found[f"swapped-{one}-and-{other}-sensors"] = robot.swap(pair, sensor_keys)
    for name in robot.sensors:
        output = "trigger_pin" if robot.sonar else "emitter_pin"
        found[f"loose-{name}-sensor"] = {f"{section}.{name}.{output}": _NOWHERE}
    return {k: v for k, v in found.items() if robot.has_encoders or "encoder" not in k}


def miswired(robot: Profile, mistake: str) -> Profile:
    known = miswirings(robot)
    if mistake not in known:
        raise BadInput(f"--miswire takes one of {', '.join(known)}")
    return robot.changed(known[mistake])
