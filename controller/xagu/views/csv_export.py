"""Exports tables as CSV for a spreadsheet, such as the measurements of a run."""

import csv
import io
import math
from bisect import bisect_left
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from xagu.maze.geometry import Heading
from xagu.mission.journal import Recording
from xagu.views.report.digest import Digest, last_origin

# Rows wait this long to be sorted, as a move or a reading can be reported after later events.
REORDER_S = 60
_TIME = itemgetter(0)
_PLACE = ["phase", "x (cells)", "y (cells)", "heading"]
_Change = tuple[float, int, object]  # a time, a column, and its value from then on


def telemetry_csv(recording: Recording) -> Iterator[bytes]:
    """Yield a CSV file in pieces: a row for each reading and each move, with the latest values."""
    digesting, (west, south) = Digest(recording), last_origin(recording)
    run = digesting.facts()
    headings = ["time (s)", *_PLACE, *digesting.headings.values()]
    columns = {name: column for column, name in enumerate(digesting.headings, 1 + len(_PLACE))}
    # Every reading has a first sensor, and every move a heading.
    starts_row = {len(_PLACE), next(columns[name] for name in columns if "sensor" in name)}
    latest: list[object] = [None] * len(headings)

    def changes_in(rows: dict[str, list[Any]]) -> Iterator[_Change]:
        yield from ((t, 1, _as_text(phase)) for t, phase in rows.get("phases", ()))
        for t, x, y, way in rows.get("poses", ()):
            yield from ((t, 2, x - west), (t, 3, y - south), (t, 4, Heading(way).name.lower()))
        for name, column in columns.items():
            samples = rows.get(name, ())
            yield from [(t, column, None if isinstance(v, str) else v) for t, v in samples]

    def table(changes: list[_Change]) -> Iterator[list[object]]:
        for t, together in groupby(changes, _TIME):
            latest[0], is_row = t, False
            for _, column, value in together:
                latest[column] = value
                is_row = is_row or column in starts_row
            if is_row:
                yield latest

    yield as_csv([headings])
    waiting = list(changes_in({"poses": [[0, *run["start"]]]}))
    for update in chain(digesting.updates(), [{"rows": {}, "seconds": math.inf}]):
        waiting += changes_in(update["rows"])
        waiting.sort(key=_TIME)
        settled = bisect_left(waiting, update["seconds"] - REORDER_S, key=_TIME)
        yield _encoded(table(waiting[:settled]))
        del waiting[:settled]


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Return a table as a CSV file in which a spreadsheet takes no text for a formula."""
    return BOM_UTF8 + _encoded(map(_as_text, row) for row in rows)  # Excel needs the BOM


def _encoded(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode(errors="replace")


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
