"""Rows of numbers, as spreadsheets, programs and people write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from xagu.errors import BadInput
from xagu.maze.geometry import MAX_SIDE

MAX_VALUES = 7 * MAX_SIDE**2  # num has six for each cell
_SLASHED_ZEROS = str.maketrans("Øø∅", "000")
_QUOTES = str.maketrans("", "", "\"'\u201c\u201d\u2018\u2019")
_BRACKET = re.compile(r"[{}()\[\]]")
_DECLARATION = re.compile(r"[A-Za-z_][^=]*=[^{(\[]*(?=[{(\[]|$)")  # int maze[8][8] =
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|//")  # but not a spreadsheet's #REF!
_PACKED = re.compile(r"[0129]+|[01]{2,256}\w[01]*|[01]?\w[01]{2,}")  # with a typo, to report it
_SEPARATOR = re.compile(r" *[,;\t|] *| +")
_NUMBER = re.compile(r"\d{1,9}(\.\d*)?([eE][-+]?\d\d?)?")


class Row(NamedTuple):
    line: int
    values: list[int]

    def error(self, cause: str) -> BadInput:
        return BadInput(f"line {self.line}: {cause}")


def read(lines: list[str]) -> list[Row]:
    """The block of numbers in a file, without the titles above it or the remarks below."""
    rows = [(n, fields) for n, line in enumerate(lines, 1) for fields in _split(line)]
    if sum(len(fields) for _, fields in rows) > MAX_VALUES:
        raise BadInput(f"it has more values than a maze of the limit, {MAX_SIDE}x{MAX_SIDE}")
    inside = [index for index, (_, fields) in enumerate(rows) if _is_data(fields)]
    if not inside:
        return []
    # A lone number above a table of several columns is a title.
    wide = [index for index in inside if len(rows[index][1]) > 1]
    inside = wide if len(wide) > len(inside) / 2 else inside
    block = rows[inside[0] : inside[-1] + 1]
    # Spreadsheets pad on the left, too, when the table does not begin in column A.
    margin = min(next(i for i, field in enumerate(fields) if field) for _, fields in block)
    return [Row(n, _numbers(n, fields[margin:])) for n, fields in block]


def _split(line: str) -> Iterator[list[str]]:
    """The rows on one line: several, if it is a nested list from a program."""
    line = _COMMENT.split(line, 1)[0].translate(_SLASHED_ZEROS).translate(_QUOTES)
    line = line.lstrip("> ")
    if declaration := _DECLARATION.match(line):
        line = line[declaration.end() :]
    bracketed = _BRACKET.split(line)
    if len(bracketed) > 1 and re.search("[a-df-z]{2}", bracketed[0]) and "[" not in line:
        bracketed = [line]  # prose, such as "Maze (2)"
    for part in bracketed:
        fields = _SEPARATOR.split(part.rstrip(" \t,;|").lstrip(" "))
        if len(fields) == 1 and _PACKED.fullmatch(fields[0]):
            yield list(fields[0])
        elif any(field.strip("-:") for field in fields):
            yield fields


def _is_data(fields: list[str]) -> bool:
    """Mostly numbers: a row with one bad value must be refused, never taken for a title."""
    numbers = sum(bool(_NUMBER.fullmatch(field)) or field in ("O", "o") for field in fields)
    words = sum(map(bool, fields)) - numbers
    return numbers > words and (not words or sum(f[:1] in ("0", "1") for f in fields) >= 2)


def _numbers(line: int, fields: list[str]) -> list[int]:
    for column, field in enumerate(fields, 1):
        if not _NUMBER.fullmatch(field) or not float(field).is_integer():
            found = f"{field[:20]!r} is not a whole number" if field else "the value is missing"
            raise BadInput(f"line {line}, column {column}: {found}")
    return [int(float(field)) for field in fields]
