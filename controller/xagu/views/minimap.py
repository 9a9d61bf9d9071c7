"""A map that fits the room it is given: full size, then half blocks, then Braille dots."""

from collections.abc import Mapping

from rich.text import Text

from xagu.maze.geometry import Cell, Heading
from xagu.maze.walls import Wall, Walls
from xagu.views.picture import VISITED, Mark, walls_picture, x_axis

MARGIN = 4
_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


def fitted_map(
    walls: Walls, marks: Mapping[Cell, Mark], focus: Cell, columns: int, lines: int
) -> Text:
    """If even dots do not fit, it shows the part around `focus`."""
    width, height = walls.size
    if 4 * width + MARGIN + 1 <= columns and 2 * height + 2 <= lines:
        return walls_picture(walls, marks)
    if 2 * width + MARGIN + 2 <= columns and height + 2 <= lines:
        return _blocks(walls, marks, focus)
    xs = _window(focus.x, width, columns - MARGIN - 2)
    ys = _window(focus.y, height, 2 * (lines - 2))
    return _dots(walls, marks, focus, xs, ys)


def _window(focus: int, length: int, room: int) -> range:
    room = max(room, 1)
    first = max(0, min(focus - room // 2, length - room))
    return range(first, min(length, first + room))


def _closed(walls: Walls, cell: Cell, heading: Heading) -> bool:
    """Whether a wall stands there. The cell may be one step outside the maze."""
    if walls.size.holds(cell):
        return walls[cell, heading] is Wall.CLOSED
    return walls.size.holds(cell.step(heading))


def _pixels(walls: Walls, cell: Cell) -> tuple[bool, bool, bool]:
    """The north-west post, the north wall and the west wall. A bare post is left out."""
    north, west = _closed(walls, cell, Heading.NORTH), _closed(walls, cell, Heading.WEST)
    beyond = _closed(walls, cell.step(Heading.WEST), Heading.NORTH) or _closed(
        walls, cell.step(Heading.NORTH), Heading.WEST
    )
    return north or west or beyond, north, west


def _blocks(walls: Walls, marks: Mapping[Cell, Mark], focus: Cell) -> Text:
    width, height = walls.size
    text = Text(no_wrap=True)
    for y in range(height - 1, -2, -1):
        text.append(_y_label(y), "dim")
        for x in range(width + 1):
            post, north, west = _pixels(walls, Cell(x, y))
            text.append("█" if west else "▀" if post else " ")
            mark = marks.get(Cell(x, y))
            if mark and (mark.letter in ("S", "G") or (x, y) == focus):
                text.append(*mark)
            elif mark and mark is not VISITED:
                # The cell is the lower half of its character, under its north wall.
                colour = mark.style.split()[-1]
                text.append(*(("▀", f"on {colour}") if north else ("▄", colour)))
            elif x < width:
                text.append("▀" if north else " ")
        text.append("\n")
    return text.append(x_axis(range(width), 2, MARGIN + 1), "dim")


def _dots(walls: Walls, marks: Mapping[Cell, Mark], focus: Cell, xs: range, ys: range) -> Text:
    """A character holds two cells, one above the other."""
    text = Text(no_wrap=True)
    for top in range(ys[-1], ys[0] - 2, -2):
        text.append(_y_label(top), "dim")
        for x in range(xs[0], xs[-1] + 2):
            dots, style = 0, ""
            pair = Cell(x, top), Cell(x, top - 1)
            for cell, upper, lower in zip(pair, _DOTS[::2], _DOTS[1::2], strict=True):
                post, north, west = _pixels(walls, cell)
                mark = marks.get(cell)
                if mark and mark is not VISITED:
                    dots, style = dots | lower[1] * (mark.letter == "G"), mark.style
                dots |= upper[0] * post | upper[1] * north | lower[0] * west
            text.append(*(marks[focus] if focus in pair else (chr(_BRAILLE + dots), style)))
        text.append("\n")
    return text.append(x_axis(xs, 1, MARGIN), "dim")


def _y_label(y: int) -> str:
    return (f"{y} " if y >= 0 else "").rjust(MARGIN)
