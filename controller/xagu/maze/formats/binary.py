"""Binary .maz: a byte for each cell of a 16x16 maze, column by column. N=1, E=2, S=4, W=8."""

from xagu.errors import BadInput
from xagu.maze.formats.cells import assemble, flags_of
from xagu.maze.geometry import HEADINGS, Size
from xagu.maze.model import Maze

SIZE = Size(16, 16)


def recognises(data: bytes) -> bool:
    return bool(data.strip()) and max(data) < 16


def read(data: bytes) -> Maze:
    cells = SIZE.cells()
    if len(data) != len(cells):
        raise BadInput(f"a binary .maz has {len(cells)} bytes, but this file has {len(data)}")
    flags = ([byte >> heading & 1 for heading in HEADINGS] for byte in data)
    return assemble(SIZE, dict(zip(cells, flags, strict=True)))


def write(maze: Maze) -> bytes:
    if maze.size != SIZE:
        raise BadInput(f"a binary .maz holds only {SIZE} mazes, and this one is {maze.size}")
    return bytes(
        sum(flag << bit for bit, flag in enumerate(flags_of(maze, cell))) for cell in SIZE.cells()
    )
