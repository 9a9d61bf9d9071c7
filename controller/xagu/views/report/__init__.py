"""A run as one HTML file that needs nothing else."""

import json
from html import escape
from pathlib import Path
from string import Template

from xagu.mission.journal import Recording
from xagu.views.report.digest import digest

_HERE = Path(__file__).parent


def report_html(recording: Recording) -> bytes:
    def part(name: str) -> str:
        return (_HERE / name).read_text(encoding="utf-8")

    # With no "<" in it, nothing in the data can end its script element.
    data = json.dumps(digest(recording), separators=(",", ":"), allow_nan=False).replace(
        "<", "\\u003c"
    )
    script = "".join(map(part, ("map.js", "plots.js", "player.js")))
    page = Template(part("page.html"))
    text = page.substitute(
        title=escape(recording.header.name), style=part("page.css"), data=data, script=script
    )
    return text.encode(errors="replace")
