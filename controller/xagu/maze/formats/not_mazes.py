"""Recognises files that are not mazes, so that the refusal can say what to do instead."""

import json
import re

from xagu.errors import BadInput
from xagu.maze.formats.start_and_goal import MARKS

TWO_MAZES = "there seem to be two mazes; keep one in each file"
_TYPE_IT = "type the maze as a drawing like +---+, or as rows of 0 and 1"
_PICTURE = f"this is a picture, which Xagu cannot read; {_TYPE_IT}"
_SPREADSHEET = "this is a spreadsheet; save it as CSV, and give Xagu that file"
_DOCUMENT = "this is a document; save the maze in it as plain text"
_SIGNATURES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0\0\0\0|RIFF.{4}WEBP|II\*\0|MM\0\*|.{4}ftyp": _PICTURE,
    rb"P[2-6]\s+(#[^\n]*\s+)?\d+\s+\d": _PICTURE,
    rb"%PDF-": f"this is a PDF, which Xagu cannot read; {_TYPE_IT}",
    rb"PK\x03\x04.*(xl/|opendocument\.spreadsheet|Index/Tables)": _SPREADSHEET,
    rb"PK\x03\x04.*(word/|opendocument\.text)|\{\\rtf": _DOCUMENT,
    rb"\xd0\xcf\x11\xe0.*W\0o\0r\0d\0D\0o\0c": _DOCUMENT,
    rb"\xd0\xcf\x11\xe0": _SPREADSHEET,
    rb"PK\x03\x04|\x1f\x8b": "this is an archive; unpack it, or save a spreadsheet as CSV",
}
_TEXTS = {
    r'\A\s*\{\s*"event"\s*:': (
        "this is a Xagu journal, not a maze; give it to `xagu report`, --race or --resume"
    ),
    r"^ *\[(left_wheel|drive)\]": "this is a robot's profile, not a maze; give it to --robot",
    r"\A\s*(<[?!][^>]*>\s*)*<svg\b": _PICTURE,
    r"\A\s*<\?xml(?s:.*)(office:spreadsheet|<Workbook)": _SPREADSHEET,
    r"(?i)\A\s*<(\?xml|!doctype|html)": "this is HTML or XML; save the maze in it as plain text",
}


def refuse_bytes(data: bytes) -> None:
    """Raise BadInput if a file is a picture, document, spreadsheet or archive."""
    for signature, cause in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            raise BadInput(cause)


def refuse_text(text: str) -> None:
    """Raise BadInput if a text is a journal, profile, web page or unreadable JSON."""
    for pattern, cause in _TEXTS.items():
        if re.search(pattern, text.replace("\r", "\n"), re.MULTILINE):
            raise BadInput(cause)
    if _is_other_json(text):
        raise BadInput(f"this is JSON, which has no standard layout for a maze; {_TYPE_IT}")


def why_no_maze(text: str) -> str:
    """Explain why no maze was found in a text."""
    if re.search(r"^[ \t]*(\w+\(\)|(from|import) xagu\b)", text, re.MULTILINE):
        return "this is a Python program, not a maze; give it to --program"
    if re.search(r"\|_|_\|", text):
        return f"walls drawn with underscores are not read; {_TYPE_IT}"
    if "###" in text:
        return (
            "no maze found: a maze of # may hold only spaces or dots, and S and G, with no labels"
        )
    if re.search("▀▀|[\u2801-\u28ff]{3}", text):
        return "this is a map shrunk to fit a terminal; save the full map with --save-map"
    return (
        "no maze found: expected a drawing that begins like +---+---+, rows of 0 and 1 or of #, "
        "mms num lines, or a binary .maz of 256 bytes"
    )


def _is_other_json(text: str) -> bool:
    """Return whether a text is JSON other than a plain list of rows, which is a matrix."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return bool(re.match(r'\s*\{\s*"[^"]*"\s*:', text))
    if isinstance(value, dict):
        if len(value) != 1:
            return True
        [value] = value.values()
        if not isinstance(value, list):
            return True
    if not isinstance(value, list):
        return False
    cells = (cell for row in value for cell in (row if isinstance(row, list) else [row]))
    return not all(
        type(cell) in (int, float)
        or (isinstance(cell, str) and re.fullmatch(rf"[\d#{MARKS}. ]*", cell))
        for cell in cells
    )
