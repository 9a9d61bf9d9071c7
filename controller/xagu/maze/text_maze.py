"""Draws mazes as text for the terminal. Colour adds to the characters and never replaces them."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.text import Text

from xagu.maze.geometry import Cell, Heading, Size, Turn
from xagu.maze.lines import ARROWS as ARROWS
from xagu.maze.lines import draw
from xagu.maze.model import Course, Maze
from xagu.maze.scene import Scene
from xagu.maze.walls import Wall, Walls

_ROUTE_STYLE = "bold red"
MATRIX_KEY = "SS start   GG goal   ## obstacle   ** route   .. visited"
DRAWING_KEY = "S start   G goal   ^ > v < route   . visited"
_MARGIN = 4  # columns for the y axis of a reduced map
_BRAILLE = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


class Mark(NamedTuple):
    """The letter that is drawn in a cell, and its Rich style."""

    letter: str
    style: str


VISITED = Mark(".", "cyan")
_START, _GOAL = Mark("S", "bold green"), Mark("G", "bold green")


def end_marks(course: Course) -> dict[Cell, Mark]:
    """Return the marks for the start and the goal."""
    return dict.fromkeys(course.goal, _GOAL) | {course.start.cell: _START}


def route_marks(route: Sequence[Cell]) -> dict[Cell, Mark]:
    """Return an arrow for each cell of a route but the last."""
    return {a: Mark(ARROWS[a.heading_to(b)], _ROUTE_STYLE) for a, b in pairwise(route)}


def maze_picture(
    maze: Maze, trail: Collection[Cell] = (), route: Sequence[Cell] = (), *, has_goal: bool = True
) -> Text:
    """Draw a maze at full size, with axes. Xagu can read the picture back as the same maze."""
    goal = maze.goal if has_goal else frozenset()
    return scene_picture(maze.scene()._replace(goal=goal, trail=trail, route=route))


def scene_picture(scene: Scene) -> Text:
    """Draw a scene at full size, with axes and without its caption."""
    marks, ends = dict.fromkeys(scene.trail, VISITED), dict.fromkeys(scene.goal, _GOAL)
    if scene.start:
        ends[scene.start] = _START._replace(letter="SG") if scene.start in ends else _START
    if scene.robot:
        cell, heading = scene.robot
        ends[cell] = Mark(ends.get(cell, Mark("", "")).letter + ARROWS[heading], "")
    if scene.obstacles is None:
        return _walls_picture(scene.walls, marks | route_marks(scene.route) | ends)
    ends |= dict.fromkeys(scene.goal & scene.obstacles, _GOAL._replace(letter="G#"))
    marks |= dict.fromkeys(scene.route, Mark("*", _ROUTE_STYLE))
    marks |= dict.fromkeys(scene.obstacles, Mark("#", ""))
    return _matrix_picture(scene.walls.size, marks | ends)


def _walls_picture(walls: Walls, marks: Mapping[Cell, Mark]) -> Text:
    width, height = walls.size
    margin = len(str(height - 1)) + 1
    pieces: list[str | tuple[str, str] | Text] = []
    letters = {cell: mark.letter.center(3) for cell, mark in marks.items()}
    for index, drawn in enumerate(draw(walls, letters)):
        y, line = height - 1 - index // 2, Text(drawn)
        line.highlight_words(["."], "bright_black")  # unknown walls
        for x in range(width if index % 2 else 0):
            if mark := marks.get(Cell(x, y)):
                line.stylize(mark.style, 4 * x + 1, 4 * x + 4)
        pieces += (f"{y} ".rjust(margin), "dim") if index % 2 else " " * margin, line, "\n"
    return _join(*pieces, (_x_axis(range(width), 4, margin + 2), "dim"))


def _x_axis(columns: range, pitch: int, indent: int) -> str:
    """Label as many columns as there is room for."""
    room = len(str(columns[-1])) + 1
    every = next(n for n in (1, 2, 5) if n * pitch >= room)
    labels = (str(x).ljust(every * pitch) for x in columns[::every])
    return " " * indent + "".join(labels).rstrip() + " x"


def _matrix_picture(size: Size, marks: Mapping[Cell, Mark]) -> Text:
    width, height = size
    margin = len(str(height - 1)) + 1
    pieces: list[str | tuple[str, str]] = []
    for y in reversed(range(height)):
        pieces.append((f"{y} ".rjust(margin), "dim"))
        for mark in (marks.get(Cell(x, y)) for x in range(width)):
            pieces.append(((mark.letter * 2)[:2], mark.style) if mark else "  ")
        pieces.append("\n")
    # The x shows the width, which is otherwise lost if the last columns are empty.
    labels = _x_axis(range(width), 2, margin).removesuffix(" x")
    pieces.append((labels.ljust(margin + 2 * width) + " x", "dim"))
    return _join(*pieces)


def _join(*pieces: str | tuple[str, str] | Text) -> Text:
    return Text.assemble(*pieces, no_wrap=True, overflow="ignore")


def fitted_map(
    walls: Walls, marks: Mapping[Cell, Mark], focus: Cell, columns: int, lines: int
) -> Text:
    """Draw a map to fit the screen: at full size, or in half blocks, or in Braille dots.

    If even the dots do not fit, only the part around `focus` is drawn.
    """
    width, height = walls.size
    if 4 * width + _MARGIN + 1 <= columns and 2 * height + 2 <= lines:
        return _walls_picture(walls, marks)
    if 2 * width + _MARGIN + 2 <= columns and height + 2 <= lines:
        return _half_block_map(walls, marks, focus)
    xs = _window(focus.x, width, columns - _MARGIN - 2)
    ys = _window(focus.y, height, 2 * (lines - 2))
    return _braille_map(walls, marks, focus, xs, ys)


def _window(focus: int, length: int, room: int) -> range:
    room = max(room, 1)
    first = max(0, min(focus - room // 2, length - room))
    return range(first, min(length, first + room))


def _closed(walls: Walls, cell: Cell, heading: Heading) -> bool:
    """Return whether a wall stands there. The cell may be one step outside the maze."""
    if walls.size.holds(cell):
        return walls.physical((cell, heading)) is Wall.CLOSED
    inside = cell.step(heading)
    return walls.size.holds(inside) and _closed(walls, inside, heading.turned(Turn.ABOUT))


def _pixels(walls: Walls, cell: Cell) -> tuple[bool, bool, bool]:
    """Return whether to draw a cell's north-west post, north wall and west wall."""
    north, west = _closed(walls, cell, Heading.NORTH), _closed(walls, cell, Heading.WEST)
    beyond = _closed(walls, cell.step(Heading.WEST), Heading.NORTH) or _closed(
        walls, cell.step(Heading.NORTH), Heading.WEST
    )
    return north or west or beyond, north, west


def _half_block_map(walls: Walls, marks: Mapping[Cell, Mark], focus: Cell) -> Text:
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
    return text.append(_x_axis(range(width), 2, _MARGIN + 1), "dim")


def _braille_map(
    walls: Walls, marks: Mapping[Cell, Mark], focus: Cell, xs: range, ys: range
) -> Text:
    """Draw two cells, one above the other, in each character."""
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
    return text.append(_x_axis(xs, 1, _MARGIN), "dim")


def _y_label(y: int) -> str:
    return (f"{y} " if y >= 0 else "").rjust(_MARGIN)
