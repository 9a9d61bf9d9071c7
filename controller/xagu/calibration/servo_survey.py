"""Measures a servo's offset and gain, from the angles at which its sonar loses each wall."""

from collections.abc import Iterable

import numpy as np

from xagu.calibration.fitting import PoorFit
from xagu.device.raw_moves import RawMoves
from xagu.localisation.start import in_cell
from xagu.protocol.settings import SIDE_LOOK_DEG
from xagu.robot.parts.servo import OWN_WALL, REFIT, ServoRanger
from xagu.robot.schema import Finding, changes_of

SAME_WALL_MM = 20  # the firmware uses the same figure
LOOKS_DEG = (SIDE_LOOK_DEG, 75, 95)  # a side wall answers at one, however the horn is fitted
BACK_LOOKS_DEG = (0, 12, -12, 24, -24)
FINEST_DEG = 1
MAX_OFFSET_DEG, GAINS = 20, (0.75, 1.3)


class ServoSurvey:
    """Surveys the side walls when it is made. The robot's tail must be flat on the back wall."""

    def __init__(self, raw: RawMoves) -> None:
        self._raw, self._servo = raw, ServoRanger(raw.profile).servo
        self.findings: list[Finding] = []
        (left_mm, left_deg), (right_mm, right_deg) = map(self._side_wall, (1, -1))
        self.cell_mm = left_mm + right_mm + 2 * self._servo.arm_mm + raw.profile.maze.wall_mm
        raw.arm(in_cell(raw.profile, self.cell_mm))
        self._between_deg, self._middle_deg = left_deg - right_deg, (left_deg + right_deg) / 2
        self._apply(1)

    def face_back_wall(self) -> None:
        """Measure the gain and the beam's width, once the robot has turned to the back wall."""
        if self.findings[2:]:  # an earlier lap has measured it
            return
        wall_mm, deg = self._nearest(BACK_LOOKS_DEG)
        if wall_mm > self._raw.profile.maze.cell_mm:
            return
        # This wall's echo is as wide as the two outer halves that the side walls did not show.
        width_deg = self._edge_deg(deg, deg + 55, wall_mm) - self._edge_deg(deg, deg - 55, wall_mm)
        scale = 180 / (self._between_deg + width_deg)
        self._apply(scale, scale * width_deg / 2)

    def _apply(self, scale: float, beam_deg: float | None = None) -> None:
        servo = self._servo
        offset_deg = scale * (servo.offset_deg - self._middle_deg)
        if abs(offset_deg) > MAX_OFFSET_DEG:
            side = "left" if offset_deg > 0 else "right"
            raise PoorFit(
                f"the sonar sits {abs(offset_deg):.0f}° to the {side} on its servo; pull it off, "
                "and push it back on a tooth further the other way"
            )
        if not GAINS[0] < servo.gain * scale < GAINS[1]:
            raise PoorFit("the walls do not fit the servo's angles; run `xagu check`")
        self.findings = [
            Finding("servo.offset_deg", round(offset_deg, 1), "from the side walls"),
            Finding("servo.gain", round(servo.gain * scale, 3), "from all three walls"),
        ]
        if beam_deg:
            self.findings += [Finding("servo.beam_deg", round(beam_deg, 1), "from the back wall")]
        self._raw.arm(self._raw.profile.changed(changes_of(self.findings)))

    def _side_wall(self, way: int) -> tuple[float, float]:
        """Return a side wall's range, and the angle toward the front at which its echo is lost."""
        wall_mm, deg = self._nearest(way * deg for deg in LOOKS_DEG)
        if wall_mm > OWN_WALL * self._raw.profile.maze.cell_mm:
            side = "left" if way > 0 else "right"
            self._raw.device.look(0)
            raise PoorFit(
                f"the robot hears no wall on its {side}; put it in a cell with three walls. If the "
                f"sonar now faces sideways, {REFIT}"
            )
        return wall_mm, self._edge_deg(deg, way * 25, wall_mm)

    def _nearest(self, looks_deg: Iterable[int]) -> tuple[float, int]:
        # A wall at the beam's edge reads long, and past the edge the wall's end may answer.
        return min((float(np.nan_to_num(self._range_mm(d), nan=np.inf)), d) for d in looks_deg)

    def _edge_deg(self, heard_deg: int, lost_deg: int, wall_mm: float) -> float:
        while abs(heard_deg - lost_deg) > FINEST_DEG:
            deg = (heard_deg + lost_deg) // 2
            if abs(self._range_mm(deg) - wall_mm) < SAME_WALL_MM:
                heard_deg = deg
            else:
                lost_deg = deg
        return (heard_deg + lost_deg) / 2

    def _range_mm(self, angle_deg: int) -> float:
        self._raw.device.look(angle_deg)
        beam = 0 if angle_deg > 45 else 1 if angle_deg < -45 else 2
        return float(self._raw.watch(0).sensors[-1, beam])
