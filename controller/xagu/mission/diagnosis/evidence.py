"""Collects the evidence of a run, from which a fault is diagnosed."""

from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise, takewhile

import numpy as np

from xagu.device.device import Heard
from xagu.errors import RobotFault
from xagu.mission.config import MissionConfig
from xagu.mission.diagnosis.motion_test import Finding
from xagu.mission.disturbances import Disturbance
from xagu.mission.events import Began, Event, Moved, Phase
from xagu.mission.map import Map
from xagu.protocol.messages import Belief, Readings
from xagu.robot.parts.part import Floats
from xagu.robot.profile import Profile

RECOVERY_CELLS = 10  # driven with no more trouble, after which trouble counts as a stray reading
SQUARE_DEG, MID_CELL = 8, 0.3  # within which a side sensor meets its own wall squarely
USUAL_OUTLIER_SHARE = 0.05  # of the fixes; few healthy runs have more
SOUND_CELLS = 7  # driven before any trouble, which a wrongly described robot seldom manages


@dataclass
class Evidence:
    """The readings, beliefs and moves of a run, with their times."""

    config: MissionConfig
    profile: Profile
    map: Map
    disturbances: list[Disturbance]

    def __post_init__(self) -> None:
        self.fault: RobotFault | None = None
        self.finding: Finding | None = None  # of the motion test, after the fault
        self.now_s = 0.0
        self.phase: Phase | None = None
        self.speed = 1.0  # of the latest race
        self.readings: list[tuple[float, Readings]] = []
        self.beliefs: list[tuple[float, Belief]] = []
        self.entered_s: list[float] = []
        self.read_s: list[float] = []  # when each of the map's readings came
        self.pose = self.config.course.start
        self.has_turned = False

    def note(self, at_s: float, event: Event) -> None:
        if self.fault:  # the motion test is no part of the run
            return
        del self.read_s[len(self.map.history) :]
        self.read_s += [self.now_s] * (len(self.map.history) - len(self.read_s))
        self.now_s = at_s
        match event:
            case Heard(Readings() as readings):
                self.readings.append((at_s, readings))
            case Heard(Belief() as belief):
                self.beliefs.append((at_s, belief))
            case Began(phase, _, speed):
                self.phase, self.speed = phase, speed or self.speed
            case Moved(pose):
                self.entered_s += [at_s] * (pose.cell != self.pose.cell)
                self.has_turned |= pose.heading != self.pose.heading
                self.pose = pose

    @property
    def set_off(self) -> bool:
        return self.phase not in (None, Phase.WARM_UP)

    @property
    def has_one_sonar(self) -> bool:
        """Whether the robot hears one way at a time, by turning its servo or its body."""
        ranger = self.profile.ranger
        return ranger.scans_by_turning or not ranger.reads_continuously

    @property
    def cell_mm(self) -> float:
        """The size of cell that the board last drove by."""
        return (self.beliefs and self.beliefs[-1][1].cell_mm) or self.profile.maze.cell_mm

    @cached_property
    def samples(self) -> list[Readings]:
        return [readings for _, readings in self.readings]

    @cached_property
    def start_samples(self) -> list[Readings]:
        """The readings from before the robot first moved."""
        return list(takewhile(lambda readings: not readings.driven_ticks, self.samples))

    @cached_property
    def rests(self) -> list[Readings]:
        """The last reading of each stop."""
        stops = (list(run) for _, run in groupby(self.samples, lambda r: r.driven_ticks))
        return [stop[-1] for stop in stops if len(stop) > 1]

    @cached_property
    def wheel_steps(self) -> tuple[Floats, Floats]:
        """Each wheel's volt-ticks and counted mm, with a row for each pair of readings.

        The volt-ticks have no sign. The mm are negative where a wheel counted against its motor.
        """
        rows = [(*r.volt_ticks, *r.counts) for r in self.samples]
        counters = np.unwrap(np.reshape(rows, (-1, 4)), period=65536, axis=0)
        volts, counts = np.hsplit(np.diff(counters, axis=0), 2)
        scales = [
            self.profile.counts_per_mm(wheel) * (-1 if wheel.encoder_reversed else 1)
            for wheel in self.profile.wheels
        ]
        return np.abs(volts), np.sign(volts) * counts / scales

    @cached_property
    def square_samples(self) -> list[list[Readings]]:
        """For each cell entered, the readings taken square to it and clear of its posts."""
        cells: list[list[Readings]] = [[] for _ in range(len(self.entered_s) + 1)]
        times_s = [at_s for at_s, _ in self.readings]
        for at_s, belief in self.beliefs:
            ahead_mm, _, degrees = belief.pose
            placed = at_s <= self.onset_s or not self.was_sound
            mid_cell = abs(ahead_mm) < MID_CELL * self.cell_mm
            if placed and mid_cell and abs(degrees) < SQUARE_DEG:
                cells[bisect(self.entered_s, at_s)].append(self.samples[bisect(times_s, at_s) - 1])
        return cells

    @cached_property
    def contradicted_s(self) -> list[float]:
        read_s = self.read_s
        return [read_s[at] if at < len(read_s) else self.now_s for at in self.map.contradictions]

    @cached_property
    def troubled_s(self) -> list[float]:
        """The time of each contradiction and disturbance, in order."""
        return sorted([*self.contradicted_s, *(at_s for at_s, _ in self.disturbances)])

    @cached_property
    def onset_s(self) -> float:
        """When the trouble began that ended the run."""
        onset_s = self.now_s
        for at_s in reversed(self.troubled_s):
            if self.cells_between(at_s, onset_s) > RECOVERY_CELLS:
                break
            onset_s = at_s
        return onset_s

    @property
    def sound_cells(self) -> int:
        return self.cells_between(0, self.onset_s)

    @property
    def walls_were_on_grid(self) -> bool:
        """Whether the fixes fitted as in a healthy run. Wrong wheels or cells spoil them."""
        return self.outlier_share < USUAL_OUTLIER_SHARE

    @property
    def was_sound(self) -> bool:
        """Whether the robot drove well for long enough to show that it is as described."""
        return self.sound_cells >= SOUND_CELLS / (2 if self.walls_were_on_grid else 1)

    @property
    def last_sound_belief(self) -> Belief | None:
        """The last belief from before a crash could mislead the board."""
        return next((b for at_s, b in reversed(self.beliefs) if at_s <= self.onset_s), None)

    @property
    def outlier_share(self) -> float:
        """The share of the board's fixes that were outliers."""
        pairs = list(pairwise(belief for _, belief in self.beliefs))
        fixes = sum((after.fixes - before.fixes) % 256 for before, after in pairs)
        return sum((b.surprises - a.surprises) % 256 for a, b in pairs) / max(1, fixes)

    def samples_between(self, from_s: float, to_s: float) -> list[Readings]:
        return [readings for at_s, readings in self.readings if from_s <= at_s <= to_s]

    def cells_between(self, from_s: float, to_s: float) -> int:
        return sum(from_s <= at_s < to_s for at_s in self.entered_s)
