"""Exports tables as CSV for a spreadsheet, such as the measurements of a run."""

import csv
import io
from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from xagu.maze.geometry import Heading
from xagu.mission.journal import Recording
from xagu.views.report.digest import digest, last_origin

_TIME = itemgetter(0)


def telemetry_csv(recording: Recording) -> bytes:
    """Return a row for each sensor reading and each move, with every column's latest value."""
    run = digest(recording)
    rows, origin = run["rows"], last_origin(run)
    poses = [[0, *run["start"]], *rows.get("poses", [])]
    columns = {
        "phase": rows.get("phases", []),
        "x (cells)": [(t, x - origin.x) for t, x, _, _ in poses],
        "y (cells)": [(t, y - origin.y) for t, _, y, _ in poses],
        "heading": [(t, Heading(way).name.lower()) for t, _, _, way in poses],
    }
    times = set(map(_TIME, poses))
    for plot in run["plots"]:
        for key, label in plot["lines"].items():
            title = key.replace("_", " ") if label else plot["title"].lower()
            columns[f"{title} ({plot['unit']})"] = series = sorted(rows.get(key, []), key=_TIME)
            times.update(map(_TIME, series if label else ()))
    samples = ([t, *(_latest(series, t) for series in columns.values())] for t in sorted(times))
    return as_csv([["time (s)", *columns], *samples])


def _latest(series: list[Any], seconds: float) -> object:
    count = bisect_right(series, seconds, key=_TIME)
    return series[count - 1][1] if count else None


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Return a table as a CSV file in which a spreadsheet takes no text for a formula."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the BOM


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
