"""Reads and writes drawings like +---+, in which rows of posts and of cells alternate."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from xagu.errors import BadInput
from xagu.maze.formats.not_mazes import TWO_MAZES
from xagu.maze.formats.start_and_goal import LETTERS, MARKS, WORDS, Ends
from xagu.maze.geometry import Cell, Heading, Size
from xagu.maze.lines import ARROWS, VERTICAL, draw
from xagu.maze.model import Maze
from xagu.maze.walls import Side, Wall, Walls, describe

_FROM_VERTICAL = {mark: wall for wall, mark in VERTICAL.items()}
_PLAIN_ARROWS = str.maketrans("↑→↓←V", ARROWS + "v")
_TRAIL = ARROWS + ".*"
_USUAL_PITCH = 4
_STROKES = (
    dict.fromkeys([*range(0x2500, 0x2571), *range(0x2574, 0x2580)], "+")
    | dict.fromkeys(map(ord, "\u2010\u2012\u2013\u2014\u2212─━═┄┅┈┉╌╍╼╾"), "-")
    | dict.fromkeys(map(ord, "¦│┃║┆┇┊┋╎╏╽╿"), "|")
    | dict.fromkeys(map(ord, "·•"), "+")
)
_ROUND_POST = re.compile(r"(?<![^\W\d])[oO](?![^\W\d])")
_QUOTING = re.compile(r"\s*(>\s*)+(?=[+|]|$)|>(?= )")
_LABEL = r"(?:\w{1,3}[:.]? +)?"
_WALL_ROW = re.compile(_LABEL + rf"[-+|.:*{MARKS}^v<> ]{{3,}}(?: \w{{1,3}})?")
_DRAWN = re.compile(_LABEL + r"(\||\+-)|.*-\+$")
_POSTS_ONLY = re.compile(r" *\+( [ .] \+)+")
_CELLS_ONLY = re.compile(rf"[ {MARKS}{re.escape(_TRAIL)}]*")
_BODY = re.compile(r"[-+|](.*[-+|])?|$")


class TextLine(NamedTuple):
    """A line of a file, with its number for messages."""

    number: int
    text: str
    before: str = ""  # what stands outside the west wall, such as an axis
    after: str = ""

    def error(self, cause: str) -> BadInput:
        return BadInput(f"line {self.number}: {cause}")


class _Layout(NamedTuple):
    """A drawing as found among the lines of a file, with the columns of its posts."""

    rows: list[TextLine]  # of posts and of cells alternately, all of one width
    posts: list[int]
    above: list[str]  # the lines next to the drawing, nearest first, in the same columns
    below: list[str]
    remarks: list[str]


def span_of(rows: list[TextLine]) -> range:
    """Return the numbers of the lines from the first row to the last."""
    return range(rows[0].number, rows[-1].number + 1)


def recognises(lines: list[str]) -> bool:
    """Return whether a file holds a drawing."""
    walls = [text for line in lines if _is_wall_row(text := _normalised(line))]
    # A corridor that is open at both ends has no dashes.
    return len(walls) >= 2 and any("-" in text or _POSTS_ONLY.fullmatch(text) for text in walls)


def read(lines: list[str]) -> Maze:
    """Read the drawing in a file, whatever titles and labels surround it."""
    return _Reader(_find_layout(lines)).maze()


def write(maze: Maze, *, has_goal: bool = True) -> list[str]:
    """Return a maze as the lines of a drawing."""
    marks = dict.fromkeys(maze.goal if has_goal else (), " G ")
    marks[maze.start.cell] = "SG " if maze.start.cell in marks else " S "
    # A row with no walls and no marks needs a dot, because the reader skips blank lines.
    return [line or "  ." for line in draw(maze.walls, marks)]


class _Reader:
    def __init__(self, layout: _Layout) -> None:
        self._layout, self._posts = layout, layout.posts
        self._walls = Walls(Size(len(layout.posts) - 1, len(layout.rows) // 2))
        self._ends = Ends()
        self._gaps: list[tuple[TextLine, Side]] = []
        self._trail: list[tuple[TextLine, Cell, str]] = []
        self._dotted_posts: list[list[Cell]] = []

    def maze(self) -> Maze:
        ends = self._ends
        for index, row in enumerate(self._layout.rows):
            y = self._walls.size.height - 1 - index // 2
            if index % 2:
                self._read_cells(row, y)
            else:
                self._read_horizontal_walls(row, y)
                self._read_posts(row, y)
        if not ends.start and [len(cells) for cells in self._dotted_posts] == [1]:
            ends.mark("S", self._dotted_posts[0][0])
        if not ends.take_gaps([cell for _, (cell, _) in self._gaps]) and not (
            ends.start and ends.goal
        ):
            row, side = next(g for g in self._gaps if g[1][0] not in {ends.start, *ends.goal})
            marks = "both S and G" if self._gaps[1:] else "its cell S if it is the entrance"
            raise row.error(
                f"{describe(side)} is a gap in the outer wall; close it, or mark {marks}"
            )
        if self._trail and not (ends.start and ends.goal):  # its mark may be meant as one of them
            row, cell, mark = self._trail[0]
            raise row.error(f"cell {cell} holds {mark!r}; mark the start S and the goal G")
        maze, span = ends.maze(self._walls), span_of(self._layout.rows)
        return replace(maze, remarks=(*self._layout.remarks, *maze.remarks), line_numbers=span)

    def _read_horizontal_walls(self, row: TextLine, y: int) -> None:
        """Read the walls to the north of row `y`, which is -1 for the bottom wall."""
        for x, (west, east) in enumerate(pairwise(self._posts)):
            side = (Cell(x, y), Heading.NORTH) if y >= 0 else (Cell(x, 0), Heading.SOUTH)
            span = row.text[west + 1 : east]
            if not span.strip("-"):
                wall = Wall.CLOSED
            elif span.strip() in ("", "."):
                wall = Wall.UNKNOWN if "." in span else Wall.OPEN
            elif self._walls.is_outer(side) and self._take_sign(span.strip("- "), side):
                wall = Wall.OPEN
            else:
                raise row.error(f"{describe(side)} is {span!r}; draw it all dashes or all spaces")
            if self._walls.is_outer(side):
                near = self._layout.above if y >= 0 else self._layout.below
                self._put_outer(row, side, wall, _signs_over(near, west, east))
            else:
                self._walls[side] = wall

    def _read_posts(self, row: TextLine, y: int) -> None:
        for x, column in enumerate(self._posts):
            if (mark := row.text[column].upper()) in "+-|: ":
                continue
            around = (Cell(x - dx, y + dy) for dx in (0, 1) for dy in (0, 1))
            cells = list(filter(self._walls.size.holds, around))
            if mark == ".":
                self._dotted_posts.append(cells)
            elif mark not in LETTERS:
                raise row.error(f"a post of {cells[0]} is {row.text[column]!r}; draw it as +")
            elif mark == "S" and len(cells) > 1:
                raise row.error(f"S is on a post between {len(cells)} cells; put it in one of them")
            else:
                for cell in cells:
                    self._ends.mark(mark, cell)

    def _read_cells(self, row: TextLine, y: int) -> None:
        cells = self._layout.rows[1::2]
        for x, column in enumerate(self._posts):
            side = (Cell(x - 1, y), Heading.EAST) if x else (Cell(0, y), Heading.WEST)
            mark, outer = row.text[column], self._walls.is_outer(side)
            if mark not in _FROM_VERTICAL and not (outer and self._take_sign(mark, side)):
                raise row.error(f"{describe(side)} is {mark!r}; use | or a space")
            wall = _FROM_VERTICAL.get(mark, Wall.OPEN)
            if not outer:
                self._walls[side] = wall
            elif len(cells) > 1 and all(each.after if x else each.before for each in cells):
                self._put_outer(row, side, wall, [])  # the text beside it labels an axis
            else:
                self._put_outer(row, side, wall, (row.after if x else row.before).split())
        for x, (west, east) in enumerate(pairwise(self._posts)):
            inside = row.text[west + 1 : east].replace(" ", "")
            for mark in WORDS.get(inside.upper(), inside):
                if mark == "|":
                    raise row.error(
                        f"a | stands inside cell {Cell(x, y)}; line it up with the posts"
                    )
                if mark.upper() in LETTERS:
                    self._ends.mark(mark.upper(), Cell(x, y))
                elif mark.translate(_PLAIN_ARROWS) in _TRAIL:
                    self._trail.append((row, Cell(x, y), mark))
                else:
                    raise row.error(
                        f"cell {Cell(x, y)} holds {mark!r}; only S and G may mark a cell"
                    )

    def _put_outer(self, row: TextLine, side: Side, wall: Wall, signs: list[str]) -> None:
        self._walls.set_physical(side, wall)
        if wall is Wall.OPEN:
            self._gaps.append((row, side))
            for sign in signs:
                self._take_sign(sign, side)
        elif stray := {"S", "G", "F"}.intersection(signs):
            raise row.error(f"{min(stray)} stands outside {describe(side)}; put it in a cell")

    def _take_sign(self, sign: str, side: Side) -> bool:
        """Mark the start or goal if `sign` is a word or arrow for an entrance or exit."""
        cell, outward = side
        arrows = {ARROWS[outward]: "G", ARROWS[outward - 2]: "S"}
        letter = WORDS.get(sign.upper()) or arrows.get(sign.strip("-").translate(_PLAIN_ARROWS))
        if letter:
            self._ends.mark(letter, cell)
        return bool(letter)


def _signs_over(lines: list[str], west: int, east: int) -> list[str]:
    """Return the words and arrows between two columns, on lines that hold nothing else."""
    signs = []
    for line in lines:
        words = list(re.finditer(r"\S+", line))
        if not all(w[0].upper() in WORDS or w[0].translate(_PLAIN_ARROWS) in ARROWS for w in words):
            break
        signs += [word[0] for word in words if word.start() < east and word.end() > west + 1]
    return signs


def _find_layout(lines: list[str]) -> _Layout:
    kept = [TextLine(n, text) for n, line in enumerate(lines, 1) if (text := _normalised(line))]
    # A row with a typo in it is still a row, or the maze would silently shrink.
    drawn = [i for i, row in enumerate(kept) if _is_wall_row(row.text) or _is_drawn(row.text)]
    first, last = drawn[0], drawn[-1]
    if "-" not in kept[first].text and first and not kept[first - 1].text.strip("- "):
        first -= 1
    if "-" not in kept[last].text and kept[last + 1 :] and not kept[last + 1].text.strip("- "):
        last += 1
    rows, margin = _aligned(kept[first : last + 1])
    remarks: list[str] = []
    rows = _collapse_tall_cells(rows, remarks)
    _check_alternation(rows)
    above, below = (
        [row.text[margin:] for row in near[:2]] for near in (kept[:first][::-1], kept[last + 1 :])
    )
    return _Layout(rows, _post_columns(rows, remarks), above, below, remarks)


def _normalised(line: str) -> str:
    """Return a line with + - and | in place of every other way to draw posts and walls."""
    text = _ROUND_POST.sub("+", line.expandtabs().translate(_STROKES)).rstrip()
    if re.fullmatch(r"[+= ]*\+=[+= ]*", text):
        text = text.replace("=", "-")
    if re.fullmatch(r" *[*.:]((-+| +)[*.:])+", text) and re.search("-|[*:]  ", text):
        text = re.sub("[*.:]", "+", text)
    quoting = _QUOTING.match(text)
    return (" " * quoting.end() + text[quoting.end() :]).rstrip() if quoting else text


def _is_wall_row(text: str) -> bool:
    marks = text.count("+")
    return marks + ("-" in text) >= 2 and _WALL_ROW.fullmatch(text.strip()) is not None


def _is_drawn(text: str) -> bool:
    return _DRAWN.match(text.strip()) is not None


def _commonest(values: Iterable[int]) -> int:
    counts = Counter(values)
    return max(counts, key=lambda value: (counts[value], value))


def _aligned(rows: list[TextLine]) -> tuple[list[TextLine], int]:
    """Crop each row to the outer walls. Also return the column of the west wall."""
    spans = [next(_BODY.finditer(row.text)).span() for row in rows]
    lengths = [end - begin for begin, end in spans]
    width = _commonest(lengths)
    if width < (walls := min(lengths[0], lengths[-1])):
        width = walls  # most rows of a small maze may have a gap in a side
    margin = _commonest(begin for begin, end in spans if end - begin == width)
    aligned = []
    for row, (begin, end) in zip(rows, spans, strict=True):
        # A whole row may be indented in any way. One with a gap must be at the usual margin.
        west = begin if end - begin == width else margin
        before, text, after = row.text[:west], row.text[west:][:width], row.text[west + width :]
        # No cell is one character wide, so a row that is short by one has lost a space.
        if re.search("[+|]", before + after) or (end - begin == width - 1 and "|" in text):
            raise _uneven(row, end - begin, width)
        aligned.append(TextLine(row.number, text.ljust(width), before.strip(), after.strip()))
    return aligned, margin


def _uneven(row: TextLine, length: int, width: int) -> BadInput:
    return row.error(
        f"this row is {length} characters wide but the other rows are {width}; "
        "look for a lost or extra space, or a second maze"
    )


def _has_posts(row: TextLine) -> bool:
    return "+" in row.text or "-" in row.text


def _collapse_tall_cells(rows: list[TextLine], remarks: list[str]) -> list[TextLine]:
    """Reduce cells that are several lines high to one line each."""
    edges = [index for index, row in enumerate(rows) if _has_posts(row)]
    heights = {south - north - 1 for north, south in pairwise(edges)}
    if len(edges) < 3 or len(heights) > 1 or max(heights) < 2 or edges[0] or rows[edges[-1] + 1 :]:
        return rows
    collapsed = rows[:1]
    for north, south in pairwise(edges):
        columns = [set(c) for c in zip(*(row.text for row in rows[north + 1 : south]), strict=True)]
        if any(len(column - {" "}) > 1 or {"|"} < column for column in columns):
            return rows
        collapsed += rows[north + 1]._replace(text="".join(map(max, columns))), rows[south]
    remarks.append(f"each cell is read as {max(heights)} lines high")
    return collapsed


def _check_alternation(rows: list[TextLine]) -> None:
    if not _has_posts(rows[0]):
        raise rows[0].error("expected the top wall here, made only of posts and dashes")
    for index, (north, row) in enumerate(pairwise(rows), 1):
        solid = index > 1 and index % 2 and north.text.count("-") > north.text.count(" ")
        is_title = "|" not in row.text and not _CELLS_ONLY.fullmatch(row.text)
        if solid and (_has_posts(row) or is_title) and rows[index + 2 :]:
            raise row.error(f"expected a row of cells here, or else {TWO_MAZES}")
        if index % 2 and _has_posts(row):
            bare = next((even for even in rows[:index:2] if not _has_posts(even)), None)
            raise (bare or row).error(
                f"expected a row of {'posts and walls' if bare else 'cells'} here"
            )
    if len(rows) % 2 == 0 or not _has_posts(rows[-1]):
        raise rows[-1].error("expected the bottom wall here, made only of posts and dashes")


def _columns(rows: list[TextLine], marks: str) -> set[int]:
    return {column for row in rows for column, mark in enumerate(row.text) if mark in marks}


def _post_columns(rows: list[TextLine], remarks: list[str]) -> list[int]:
    """Return the columns of the posts, including any that the author left out."""
    east = len(rows[0].text) - 1
    top = sorted(_columns(rows[:1], "+") | {0, east})
    widths = {b - a for a, b in pairwise(top)}
    if min(widths, default=0) < 2:
        raise rows[0].error("two posts touch, with no room for a wall between them")
    seen = _columns(rows, "+|") | {0, east}
    widest = math.gcd(*seen)
    every_post = len(top) > 2 and all(row.text[c] not in "- " for row in rows[::2] for c in top)
    if widest < 2 or (
        every_post and seen == set(top) and (len(widths) == 1 or widest not in widths)
    ):
        return top
    pitches = [pitch for pitch in (widest, _USUAL_PITCH, 2, 3, 5, 6) if widest % pitch == 0]
    if widest > 6 and not _columns(rows[1::2], MARKS):
        pitches = [_USUAL_PITCH] * (widest % _USUAL_PITCH == 0)
    pitch = next((pitch for pitch in pitches if _fits(rows, pitch)), widest)
    if pitch > 6 and not _fits(rows, pitch):
        raise rows[0].error("there are too few posts to count the cells by; put a + between them")
    posts = list(range(0, east + 1, pitch))
    if not seen.issuperset(posts):
        remarks.append(
            f"some posts are left out, so the maze is read as {len(posts) - 1} cells wide"
        )
    return posts


def _fits(rows: list[TextLine], pitch: int) -> bool:
    """Return whether, at this pitch, each wall is whole and each mark is in mid-cell."""
    wests = range(0, len(rows[0].text) - 1, pitch)
    spans = (row.text[west + 1 : west + pitch] for row in rows[::2] for west in wests)
    marks = _columns(rows[1::2], MARKS)
    return all("-" not in span or not span.strip("-") for span in spans) and all(
        abs(2 * (column % pitch) - pitch) <= 1 for column in marks
    )
