"""Draws a maze as an SVG picture."""

from collections.abc import Collection, Sequence
from html import escape

from xagu.maze.geometry import Cell
from xagu.maze.model import Maze
from xagu.maze.walls import Wall

_CELL = 32  # pixels
_MARGIN = 28
_STYLE = """
text { font: 11px sans-serif; fill: #666; text-anchor: middle; dominant-baseline: central }
.end { font: bold 16px sans-serif; fill: #14612c }
path { fill: none; stroke-linecap: round; stroke-linejoin: round }
"""


def maze_svg(
    title: str,
    maze: Maze,
    trail: Collection[Cell] = (),
    route: Sequence[Cell] = (),
    track: Sequence[tuple[float, float]] = (),
    *,
    has_goal: bool = True,
) -> bytes:
    """Return an SVG file. `track` is the robot's true path, in cells from the south-west corner."""
    width, height = maze.size

    def at(x: float, y: float) -> str:
        return f"{_MARGIN + x * _CELL:.1f},{_MARGIN / 2 + (height - y) * _CELL:.1f}"

    def fill(cells: Collection[Cell], colour: str) -> str:
        squares = "".join(f"M{at(x, y)}v-{_CELL}h{_CELL}v{_CELL}z" for x, y in sorted(set(cells)))
        return f'<path d="{squares}" style="fill:{colour}"/>'

    def stroke(moves: str, colour: str, thickness: float, dashes: str = "none") -> str:
        style = f"stroke:{colour};stroke-width:{thickness};stroke-dasharray:{dashes}"
        return f'<path d="{moves}" style="{style}"/>'

    def line(points: Sequence[tuple[float, float]]) -> str:
        return "M" * bool(points) + "L".join(at(*point) for point in points)

    def walls(kind: Wall) -> str:
        return "".join(
            line(cell.side_ends(heading))
            for cell, heading in (*maze.walls.inner_sides(), *maze.walls.outer_sides())
            if maze.walls.physical((cell, heading)) is kind
        )

    def label(x: float, y: float, words: object, kind: str = "") -> str:
        return f'<text class="{kind}" transform="translate({at(x, y)})">{words}</text>'

    ends = dict.fromkeys(maze.goal if has_goal else (), "G") | {maze.start.cell: "S"}
    wide, high = _MARGIN * 1.5 + width * _CELL, _MARGIN * 1.5 + height * _CELL
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide:g}" height="{high:g}"',
        f' viewBox="0 0 {wide:g} {high:g}">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        fill(trail, "#e4eefb"),
        fill(ends, "#cdebd3"),
        fill(maze.obstacles or (), "#444"),
        stroke(walls(Wall.UNKNOWN), "#ccc", 1, "2 4"),
        stroke(line(track), "#4a7fc9", 1),
        stroke(line([(x + 0.5, y + 0.5) for x, y in route]), "#d21f1f", 4),
        stroke(walls(Wall.CLOSED), "#222", 3),
        *(label(x + 0.5, y + 0.5, letter, "end") for (x, y), letter in ends.items()),
        *(label(x + 0.5, -0.45, x) for x in range(width)),
        *(label(-0.45, y + 0.5, y) for y in range(height)),
        "</svg>\n",
    ]
    return "\n".join(parts).encode()
