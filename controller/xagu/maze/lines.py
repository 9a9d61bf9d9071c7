"""Draws walls as lines of plain text, like +---+, for files and for the screen alike."""

from xagu.maze.geometry import Cell, Heading
from xagu.maze.walls import Wall, Walls

_HORIZONTAL = {Wall.CLOSED: "---", Wall.OPEN: "   ", Wall.UNKNOWN: " . "}
VERTICAL = {Wall.CLOSED: "|", Wall.OPEN: " ", Wall.UNKNOWN: "."}
ARROWS = "^>v<"  # by heading


def draw(walls: Walls, marks: dict[Cell, str]) -> list[str]:
    """Draw walls, north first. Each mark is the three characters inside a cell."""

    def across(row: list[Cell], heading: Heading) -> str:
        return "+" + "".join(_HORIZONTAL[walls.physical((cell, heading))] + "+" for cell in row)

    def upright(cell: Cell, heading: Heading) -> str:
        return VERTICAL[walls.physical((cell, heading))]

    lines: list[str] = []
    for y in reversed(range(walls.size.height)):
        row = [Cell(x, y) for x in range(walls.size.width)]
        inside = "".join(marks.get(cell, "   ") + upright(cell, Heading.EAST) for cell in row)
        lines += across(row, Heading.NORTH), (upright(row[0], Heading.WEST) + inside).rstrip()
    return [*lines, across(row, Heading.SOUTH)]
