"""`xagu report`: turning a journal into a replay, a picture or a table."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from xagu.cli import options as opt
from xagu.cli.terminal import out, printable
from xagu.errors import BadInput
from xagu.files import is_journal, require_target, write_atomically
from xagu.maze.geometry import Cell
from xagu.maze.svg import maze_svg
from xagu.mission.journal import Recording, read_journal
from xagu.views.csv_export import telemetry_csv
from xagu.views.report import report_html
from xagu.views.report.digest import digest, last_origin


def report(
    journal: Annotated[Path, typer.Argument(metavar="JOURNAL")],
    output: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE",
            help="A .html replay, an .svg still or .csv telemetry. Default: JOURNAL.html.",
        ),
    ] = None,
    force: opt.Force = False,
) -> None:
    """Write the kind of file that the output's ending names."""
    output = output or journal.with_suffix(".html")
    if is_journal(output):
        raise BadInput(f"{output} is a journal; give one journal, then a name such as run.html")
    require_target(output, overwrite=force, suffixes=_WRITERS)  # before a long journal is read
    recording = read_journal(journal)

    def pieces() -> Iterator[bytes]:
        try:
            content = _WRITERS.get(output.suffix.lower(), report_html)(recording)
            yield from [content] if isinstance(content, bytes) else content
        except BadInput as error:
            raise BadInput(f"{journal}: {error}") from error
        except (TypeError, ValueError) as error:
            raise BadInput(f"{journal}: one of its events is damaged ({error})") from error

    write_atomically(output, pieces(), overwrite=force, suffixes=_WRITERS)
    out.print(printable(f"Wrote {output}."))


def _still(recording: Recording) -> bytes:
    run, maze = digest(recording), recording.mapped
    rows, (west, south) = defaultdict(list, run["rows"]), last_origin(recording)
    cell_mm, (true_x, true_y, *_) = run["cellMm"], run["trueBounds"]
    trail = [Cell(x - west, y - south) for _, x, y, _ in rows["poses"]]
    track = [
        (x / cell_mm + true_x - west, y / cell_mm + true_y - south) for _, x, y, _ in rows["track"]
    ]
    route = [Cell(x - west, y - south) for *_, cells in rows["routes"][-1:] for x, y in cells]
    inside, title = [*filter(maze.size.holds, trail)], printable(recording.header.name)
    return maze_svg(title, maze, inside, route, track, has_goal=bool(maze.marked_goal))


_WRITERS: dict[str, Callable[[Recording], bytes | Iterable[bytes]]] = {
    ".html": report_html,
    ".htm": report_html,
    ".svg": _still,
    ".csv": telemetry_csv,
}
