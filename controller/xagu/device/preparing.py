"""Before a robot sets off, its profile is suited to the day's walls and motors."""

from collections.abc import Callable

from xagu.device.device import Device
from xagu.device.warm_up import warm_up
from xagu.errors import Cause, RobotFault
from xagu.planning.line import load_scipy
from xagu.robot.parts.motor_model import MotorModel
from xagu.robot.parts.odometer import Odometer
from xagu.robot.parts.slots import Slots
from xagu.robot.profile import Profile

MOST_WIDER_MM = 25  # two walls 5 mm out, two sonars 3 mm in, and echoes that read long
WARM_UPS: dict[type[Odometer], Callable[[Device], None]] = {MotorModel: warm_up, Slots: warm_up}


def prepare(device: Device, on_warm_up: Callable[[], object] = lambda: None) -> None:
    """The robot stands in its start cell. Afterwards it is armed, and takes legs."""
    profile = device.profile
    if profile.cornering_mm_s2:
        load_scipy()
        device.link.wake()
    device.arm(profile)
    if not device.has_pins:
        return
    device.look_about()
    readings = device.wait_for_readings(profile.ranger.first_readings)
    if misfit := cell_misfit(profile, profile.ranger.cell_mm(readings), MOST_WIDER_MM):
        raise RobotFault(misfit, Cause.CELL_SIZE)
    if changes := profile.ranger.levelled(readings):
        device.arm(profile.changed(changes))
    if profile.motion.wall_correction and (learn := WARM_UPS.get(type(profile.odometer))):
        on_warm_up()
        learn(device)


def cell_misfit(profile: Profile, cell_mm: float | None, most_off_mm: float) -> str | None:
    """What to say if the start cell is of another size. Light cannot tell that from dull walls."""
    told_mm = profile.maze.cell_mm
    if not (profile.ranger.sees_far and cell_mm and abs(cell_mm - told_mm) > most_off_mm):
        return None
    return (
        f"the start cell measures about {round(cell_mm / 5) * 5} mm, but the profile says "
        f"{told_mm:g}; measure it from post to post, and give that as --cell or maze.cell_mm"
    ) + ". If that was right, correct the side sonars' left_mm" * (len(profile.ranger.mounted) > 1)
