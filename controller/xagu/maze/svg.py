"""Draws a maze as an SVG picture."""

from collections.abc import Collection, Sequence
from html import escape
from textwrap import wrap

from xagu.maze.geometry import Cell, Heading
from xagu.maze.model import Maze
from xagu.maze.scene import Scene
from xagu.maze.walls import Wall

_CELL = 32  # pixels
_MARGIN = 28
_LINE, _LETTER = 16, 7  # of the caption
_LEAST_CAPTION_LETTERS = 76
# A notebook may put the picture straight into its page, where these rules must touch nothing else.
_STYLE = """
.xagu text { font: 11px sans-serif; fill: #666; text-anchor: middle; dominant-baseline: central }
.xagu .caption { font-size: 12px; fill: #222; text-anchor: start }
.xagu .end { font: bold 16px sans-serif; fill: #14612c }
.xagu path { fill: none; stroke-linecap: round; stroke-linejoin: round }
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
    goal = maze.goal if has_goal else frozenset()
    scene = maze.scene()._replace(goal=goal, trail=trail, route=route)
    return scene_svg(title, scene, track).encode()


def scene_svg(title: str, scene: Scene, track: Sequence[tuple[float, float]] = ()) -> str:
    """Return a scene as SVG, with its caption underneath."""
    width, height = scene.walls.size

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
            for cell, heading in (*scene.walls.inner_sides(), *scene.walls.outer_sides())
            if scene.walls.physical((cell, heading)) is kind
        )

    def label(x: float, y: float, words: object, kind: str = "") -> str:
        return f'<text class="{kind}" transform="translate({at(x, y)})">{words}</text>'

    def robot(cell: Cell, heading: Heading) -> str:
        place = f"translate({at(cell.x + 0.5, cell.y + 0.5)}) rotate({90 * heading})"
        return f'<path d="M0,-11L9,10L0,5L-9,10z" transform="{place}" style="fill:#8e24aa"/>'

    ends = dict.fromkeys(scene.goal, "G") | ({scene.start: "S"} if scene.start else {})
    letters = {cell: ends[cell] for cell in ends if not scene.robot or cell != scene.robot.cell}
    wide, bottom = _MARGIN * 1.5 + width * _CELL, _MARGIN * 1.5 + height * _CELL
    room = max(_LEAST_CAPTION_LETTERS, width * _CELL // _LETTER)
    caption = [row for text in scene.caption.splitlines() for row in wrap(text, room)]
    wide = max([wide, *(_MARGIN + len(row) * _LETTER for row in caption)])
    high = bottom + _LINE * (len(caption) + 0.5) * bool(caption)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide:g}" height="{high:g}"',
        f' viewBox="0 0 {wide:g} {high:g}" class="xagu">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        fill(scene.trail, "#e4eefb"),
        fill(ends, "#cdebd3"),
        fill(scene.obstacles or (), "#444"),
        stroke(walls(Wall.UNKNOWN), "#ccc", 1, "2 4"),
        stroke(line(track), "#4a7fc9", 1),
        stroke(line([(x + 0.5, y + 0.5) for x, y in scene.route]), "#d21f1f", 4),
        stroke(walls(Wall.CLOSED), "#222", 3),
        *(label(x + 0.5, y + 0.5, letter, "end") for (x, y), letter in letters.items()),
        *([robot(*scene.robot)] if scene.robot else []),
        *(label(x + 0.5, -0.45, x) for x in range(width)),
        *(label(-0.45, y + 0.5, y) for y in range(height)),
        *(
            f'<text class="caption" x="{_MARGIN}" y="{bottom + _LINE * (n + 0.5):g}">'
            f"{escape(row)}</text>"
            for n, row in enumerate(caption)
        ),
        "</svg>\n",
    ]
    return "\n".join(parts)
