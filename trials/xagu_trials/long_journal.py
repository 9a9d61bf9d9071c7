"""Makes a long journal out of a short one, to measure the programs that read journals."""

import json
import math
from pathlib import Path

from xagu.mission.journal import Record, read_journal
from xagu.protocol.messages import wrapped

_COUNTERS = ("ticks", "driven_ticks", "volt_ticks", "counts")


def lengthen(short: Path, long: Path, seconds: float) -> None:
    """Write a journal in which a run is repeated for at least `seconds`, with its map made once."""
    recording = read_journal(short)
    *lap, end = recording.events
    readings = [e["report"] for e in lap if e.get("report", {}).get("type") == "Readings"]
    laps = math.ceil(seconds / end["t"])

    def later(event: Record, count: int) -> Record:
        late_s = count * end["t"]
        moved = event | {"t": round(event["t"] + late_s, 3)}
        if event["event"] == "tracked":
            moved["points"] = [[round(t + late_s, 2), *pose] for t, *pose in event["points"]]
        elif event.get("report", {}).get("type") == "Readings":
            report = event["report"]
            moved["report"] = report | {
                name: _continued(report[name], readings[-1][name], count) for name in _COUNTERS
            }
        return moved

    with long.open("w") as file:
        file.write(recording.header.model_dump_json() + "\n")
        for count in range(laps):
            events = [event for event in lap if not (count and event["event"] == "mapped")]
            for event in events + [end] * (count == laps - 1):
                file.write(json.dumps(later(event, count), separators=(",", ":")) + "\n")


def _continued(value: int | list[int], lap: int | list[int], count: int) -> int | list[int]:
    """Return a board's counter, or a pair of them, as it would be after `count` earlier laps."""
    if isinstance(value, list) and isinstance(lap, list):
        return [wrapped(one + count * gain) for one, gain in zip(value, lap, strict=True)]
    assert isinstance(value, int) and isinstance(lap, int)
    return (value + count * lap) % 65536
