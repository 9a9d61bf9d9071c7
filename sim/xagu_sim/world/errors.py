"""How far a world may be from what its drawings say."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Errors:
    """Each is the half-width of a uniform draw. Shares are of the nominal value."""

    wall_offset_mm: float = 0
    wall_slant_deg: float = 0
    reflectivity: float = 0
    motor_gain: float = 0
    dead_band: float = 0
    wheel_diameter: float = 0
    track: float = 0
    placement_mm: float = 0
    placement_deg: float = 0
    sonar_limit_deg: float = 0
    # These are amounts, not draws.
    sag_volts: float = 0  # with both motors at full power
    drain_volts_per_min: float = 0
    ambient_counts: float = 0
    lost_echoes: float = 0
    crosstalk: bool = False


NOMINAL = Errors()
CARDBOARD = Errors(
    wall_offset_mm=5,
    wall_slant_deg=1.5,
    reflectivity=0.25,
    motor_gain=0.05,
    dead_band=0.47,  # on an L298N, 20 to 55 % duty
    wheel_diameter=0.01,
    track=0.02,
    placement_mm=5,
    placement_deg=3,
    sonar_limit_deg=7.5,
    sag_volts=0.6,
    drain_volts_per_min=0.04,
    ambient_counts=120,
    lost_echoes=0.02,
    crosstalk=True,
)
WORLDS = {"nominal": NOMINAL, "cardboard": CARDBOARD}


def spread(random: Random, half_width: float) -> float:
    return random.uniform(-half_width, half_width)
