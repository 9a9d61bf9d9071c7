"""Cells and directions. x runs east and y north, from 0 at the south-west corner."""

import re
from enum import IntEnum
from typing import NamedTuple

from xagu.errors import BadInput

MAX_SIDE = 256


class NamedInt(IntEnum):
    """An enumeration that counts as a number and prints as a name."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    def __str__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        return format(self.value if spec.endswith("d") else self.name, spec)


class Turn(IntEnum):
    """A change of heading, in quarter turns clockwise."""

    NONE = 0
    RIGHT = 1
    ABOUT = 2
    LEFT = 3


class Heading(NamedInt):
    """A compass direction, in quarter turns clockwise from north."""

    NORTH = 0
    EAST = 1
    SOUTH = 2
    WEST = 3

    def left(self) -> "Heading":
        """Return the heading after a quarter turn to the left."""
        return self.turned(Turn.LEFT)

    def right(self) -> "Heading":
        """Return the heading after a quarter turn to the right."""
        return self.turned(Turn.RIGHT)

    def opposite(self) -> "Heading":
        """Return the heading after a half turn."""
        return self.turned(Turn.ABOUT)

    def turned(self, turn: int) -> "Heading":
        return HEADINGS[(self + turn) % 4]

    def turn_to(self, other: "Heading") -> Turn:
        return Turn((other - self) % 4)


HEADINGS = tuple(Heading)
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))


class Cell(NamedTuple):
    """A cell's column and row."""

    x: int
    y: int

    def step(self, heading: Heading, cells: int = 1) -> "Cell":
        dx, dy = _STEPS[heading]
        return Cell(self.x + dx * cells, self.y + dy * cells)

    def side_ends(self, heading: Heading) -> tuple["Cell", "Cell"]:
        """Return the corners at the ends of a side. A corner is named after the cell to its NE."""
        first = self.step(heading) if heading in (Heading.NORTH, Heading.EAST) else self
        return first, first.step(Heading.NORTH if heading % 2 else Heading.EAST)

    def heading_to(self, neighbour: "Cell") -> Heading:
        return HEADINGS[_STEPS.index((neighbour.x - self.x, neighbour.y - self.y))]

    def __str__(self) -> str:
        return f"({self.x},{self.y})"


class Pose(NamedTuple):
    """The cell that a robot is in, and the way that it faces."""

    cell: Cell
    heading: Heading


class Size(NamedTuple):
    """A maze's width and height, in cells."""

    width: int
    height: int

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell.x < self.width and 0 <= cell.y < self.height

    def cells(self) -> list[Cell]:
        return [Cell(x, y) for x in range(self.width) for y in range(self.height)]

    def centre(self) -> frozenset[Cell]:
        """Return the middle one, two or four cells."""
        columns = {(self.width - 1) // 2, self.width // 2}
        rows = {(self.height - 1) // 2, self.height // 2}
        return frozenset(Cell(x, y) for x in columns for y in rows)

    def checked(self) -> "Size":
        if not 1 <= min(self) <= max(self) <= MAX_SIDE:
            raise BadInput(f"a maze may be from 1x1 to {MAX_SIDE}x{MAX_SIDE} cells, not {self}")
        return self

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


def parse_cell(text: str, option: str) -> Cell:
    """Read a cell typed as X,Y. `option` names it in a refusal."""
    match = re.fullmatch(r"[(\[ ]*(-?\d{1,6}) *[, ] *(-?\d{1,6})[)\] ]*", text)
    if not match:
        raise BadInput(f"{option} takes a cell as X,Y, such as 0,3, not {text!r}")
    return Cell(int(match[1]), int(match[2]))


def parse_size(text: str) -> Size:
    """Read a size typed as WxH, or as one number for a square."""
    match = re.fullmatch(r" *(\d{1,9}) *(?:[xX\u00d7*,] *(\d{1,9}) *)?", text)
    if not match:
        raise BadInput(f"--size takes WxH, such as 6x4, not {text!r}")
    return Size(int(match[1]), int(match[2] or match[1])).checked()
