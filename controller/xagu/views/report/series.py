"""What a replay plots. Each point is at the time that it was true, and None is no value."""

import math
from typing import Any

import numpy as np

from xagu.mission.journal import Header
from xagu.protocol.messages import TICK_US

Record = dict[str, Any]
Rows = dict[str, list[Any]]
SILENT_S = 0.5


class Series:
    def __init__(self, header: Header, rows: Rows) -> None:
        self._robot, self._rows = header.robot, rows
        self._by_cells = header.robot.odometer.has_one_speed or header.sim == "ideal"
        self._sensors = {f"sensor {name}": name.replace("_", " ") for name in self._robot.sensors}
        self._before: tuple[float, Record] | None = None
        self._entered_s: float | None = None
        self._one_way_s, self._volts, self._silent = 0.0, None, False

    @property
    def plots(self) -> list[Record]:
        speed = "Speed, from cell to cell" if self._by_cells else "Speed"
        unit = self._robot.ranger.unit
        return [
            _plot(speed, "mm/s", {"speed": ""}, "not known"),
            _plot("Sensors", unit, self._sensors, "no echo" if unit == "mm" else "no reading"),
            _plot("Battery", "V", {"battery": ""}, "not known"),
            _plot("Link delay", "ms", {"delay": ""}, "no answer"),
        ]

    def read(self, t: float, event: Record) -> None:
        if event["event"] == "polled":
            self._poll(t, event)
        elif event["event"] == "heard" and event["report"]["type"] == "Readings":
            self._take_readings(t - self._one_way_s, event["report"])
        elif event["event"] == "heard" and event["report"].get("battery_mv"):
            self._volts = round(event["report"]["battery_mv"] / 1000, 2)

    def enter_cell(self, t: float) -> None:
        before_s, self._entered_s = self._entered_s, t
        if self._by_cells and before_s is not None and t > before_s + 0.02:
            self._add("speed", (before_s + t) / 2, round(self._robot.maze.cell_mm / (t - before_s)))

    def _poll(self, t: float, event: Record) -> None:
        was_silent, self._silent = self._silent, event.get("silent_s", 0) > SILENT_S
        if not self._silent:
            self._one_way_s = event["round_trip_s"] / 2
            self._add("delay", t, round(event["round_trip_s"] * 1000))
            if self._volts:
                self._add("battery", t, self._volts)
        elif not was_silent:
            self._before = self._entered_s = None
            for name in ("speed", "delay", "battery", *self._sensors):
                self._add(name, t, None)

    def _take_readings(self, t: float, now: Record) -> None:
        robot = self._robot
        values = robot.ranger.values(np.array(now["sensors"], float)).tolist()
        for name, value in zip(self._sensors, values, strict=True):
            self._add(name, t, None if math.isnan(value) else max(0, round(value)))
        last, self._before = self._before, (t, now)
        if self._by_cells or not last or not (ticks := (now["ticks"] - last[1]["ticks"]) % 65536):
            return
        mm = robot.counted_mm(last[1]["counts"], now["counts"])
        # It is the mean since the readings before, so it belongs half way back.
        self._add("speed", (last[0] + t) / 2, abs(round(mm / (ticks * TICK_US / 1e6))))

    def _add(self, name: str, t: float, value: float | None) -> None:
        self._rows[name].append([round(t, 3), value])


def _plot(title: str, unit: str, lines: dict[str, str], missing: str) -> Record:
    return {"title": title, "unit": unit, "lines": lines, "missing": missing}
