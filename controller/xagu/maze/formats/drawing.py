"""Drawings: rows of posts and rows of cells, north first."""

import re
from itertools import pairwise
from typing import NamedTuple

from xagu.errors import BadInput
from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.model import CORNER_START, Maze
from xagu.maze.walls import Side, Wall, Walls, describe

POSTS = "+oO"
ACROSS = {Wall.CLOSED: "---", Wall.OPEN: "   ", Wall.UNKNOWN: " . "}
UPRIGHT = {Wall.CLOSED: "|", Wall.OPEN: " ", Wall.UNKNOWN: "."}
_FROM_UPRIGHT = {mark: wall for wall, mark in UPRIGHT.items()}
_POST_ROW = re.compile(r"[+oO][-+oO .]*[+oO]")
_QUOTING = re.compile(r"[\s>]*")
_DASHES = str.maketrans("\u2010\u2012\u2013\u2014\u2212\u2500\u2502", "------|")


class Line(NamedTuple):
    number: int
    text: str

    def error(self, cause: str) -> BadInput:
        return BadInput(f"line {self.number}: {cause}")


def recognises(lines: list[str]) -> bool:
    return sum(_is_post_row(_trim(line)) for line in lines) >= 2


def read(lines: list[str]) -> Maze:
    rows = _rows(lines)
    posts = [column for column, mark in enumerate(rows[0].text) if mark in POSTS]
    if any(east - west < 2 for west, east in pairwise(posts)):
        raise rows[0].error("two posts touch, with no room for a wall between them")
    walls = Walls(Size(len(posts) - 1, len(rows) // 2))
    marks: dict[str, list[Cell]] = {"S": [], "G": []}
    for index, row in enumerate(rows):
        y = walls.size.height - 1 - index // 2
        if _is_post_row(row.text) == index % 2:
            raise row.error(f"expected a row of {'cells' if index % 2 else 'posts and walls'} here")
        if len(row.text) != len(rows[0].text):
            raise row.error(
                f"it is {len(row.text)} characters wide but the top wall is {len(rows[0].text)}; "
                "look for a lost or extra space, or a gap in the outer wall"
            )
        if index % 2:
            _read_cells(row, posts, y, walls, marks)
        else:
            _read_posts(row, posts, y, walls)
    if len(marks["S"]) > 1:
        raise BadInput(f"there is more than one start: S is in {marks['S'][0]} and {marks['S'][1]}")
    start = Pose(marks["S"][0], Heading.NORTH) if marks["S"] else CORNER_START
    return Maze(walls, start, frozenset(marks["G"]))


def write(maze: Maze) -> list[str]:
    marks = dict.fromkeys(maze.goal, " G ")
    marks[maze.start.cell] = "SG " if maze.start.cell in marks else " S "
    return draw(maze.walls, marks)


def draw(walls: Walls, marks: dict[Cell, str]) -> list[str]:
    """The walls, with three characters in each marked cell."""
    lines = []
    for y in reversed(range(walls.size.height)):
        row = [Cell(x, y) for x in range(walls.size.width)]
        lines.append("+" + "".join(ACROSS[walls[cell, Heading.NORTH]] + "+" for cell in row))
        inside = (marks.get(cell, "   ") + UPRIGHT[walls[cell, Heading.EAST]] for cell in row)
        lines.append("|" + "".join(inside))
    return [*lines, "+" + "---+" * walls.size.width]


def _trim(line: str) -> str:
    quoting = _QUOTING.match(line)
    assert quoting
    return line[quoting.end() :].rstrip().translate(_DASHES)


def _is_post_row(text: str) -> bool:
    return len(text) > 2 and _POST_ROW.fullmatch(text) is not None


def _rows(lines: list[str]) -> list[Line]:
    """The drawing without titles, remarks, blank lines or indentation."""
    kept = [Line(n, text) for n, line in enumerate(lines, 1) if (text := _trim(line.expandtabs()))]
    # A row with a typo in it is still a row, or the maze would silently shrink.
    drawn = [
        index
        for index, (_, text) in enumerate(kept)
        if _is_post_row(text) or text[0] == text[-1] == "|" or text[:2] in ("+-", "o-", "O-")
    ]
    rows = kept[drawn[0] : drawn[-1] + 1]
    for row, edge in ((rows[0], "top"), (rows[-1], "bottom")):
        if not _is_post_row(row.text):
            raise row.error(f"expected the {edge} wall here, made only of posts and dashes")
    if len(rows) == 2:
        raise rows[1].error("expected a row of cells here")
    return rows


def _read_posts(row: Line, posts: list[int], y: int, walls: Walls) -> None:
    """The walls to the north of row `y`, which is -1 for the bottom wall."""
    for x, (west, east) in enumerate(pairwise(posts)):
        side = (Cell(x, y), Heading.NORTH) if y >= 0 else (Cell(x, 0), Heading.SOUTH)
        span = row.text[west + 1 : east]
        if not span.strip("-"):
            wall = Wall.CLOSED
        elif span.strip() in ("", "."):
            wall = Wall.UNKNOWN if "." in span else Wall.OPEN
        else:
            raise row.error(f"{describe(side)} is {span!r}; draw it all dashes or all spaces")
        _put(row, walls, side, wall)


def _read_cells(
    row: Line, posts: list[int], y: int, walls: Walls, marks: dict[str, list[Cell]]
) -> None:
    for x, column in enumerate(posts):
        side = (Cell(x - 1, y), Heading.EAST) if x else (Cell(0, y), Heading.WEST)
        if row.text[column] not in _FROM_UPRIGHT:
            raise row.error(f"{describe(side)} is {row.text[column]!r}; use | or a space")
        _put(row, walls, side, _FROM_UPRIGHT[row.text[column]])
    for x, (west, east) in enumerate(pairwise(posts)):
        for mark in row.text[west + 1 : east].replace(" ", ""):
            if mark == "|":
                raise row.error(f"a | stands inside cell {Cell(x, y)}; line it up with the posts")
            if mark.upper() not in marks:
                raise row.error(f"cell {Cell(x, y)} holds {mark!r}; only S and G may mark a cell")
            marks[mark.upper()].append(Cell(x, y))


def _put(row: Line, walls: Walls, side: Side, wall: Wall) -> None:
    if not walls.is_outer(side):
        walls[side] = wall
    elif wall is Wall.OPEN:
        raise row.error(f"{describe(side)} is a gap in the outer wall; close it, and mark S and G")
