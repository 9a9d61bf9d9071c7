"""A replay's code, and a run as one HTML file that needs nothing else."""

import json
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

from xagu.errors import BadInput
from xagu.mission.journal import Recording
from xagu.views.report.digest import digest

_HERE = Path(__file__).parent
REPLAY_STYLES = [_HERE / "replay.css"]
REPLAY_SCRIPTS = [
    _HERE / f"{name}.js" for name in ("dom", "grid", "map", "plots", "view", "player")
]


def joined(paths: Iterable[Path]) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def digest_json(recording: Recording) -> str:
    try:
        return json.dumps(digest(recording), separators=(",", ":"), allow_nan=False)
    except ValueError as error:
        raise BadInput(f"one of the journal's events is damaged ({error})") from error


def report_html(recording: Recording) -> bytes:
    text = Template(joined([_HERE / "page.html"])).substitute(
        title=escape(recording.header.name),
        style=joined(REPLAY_STYLES),
        # With no "<" in it, nothing in the data can end its script element.
        data=digest_json(recording).replace("<", "\\u003c"),
        script=joined(REPLAY_SCRIPTS),
    )
    return text.encode(errors="replace")
