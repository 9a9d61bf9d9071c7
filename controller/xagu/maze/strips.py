"""Divides a maze's walls into strips of cardboard, for building it."""

from itertools import pairwise
from typing import NamedTuple

from xagu.maze.geometry import HEADINGS, Cell, Heading
from xagu.maze.model import Maze
from xagu.maze.routes import reachable
from xagu.maze.walls import Wall

LONGEST_MM = 1000

# A corner is named after the cell to its north-east. A wall runs east or north from a corner.
WallSegment = tuple[Cell, Heading]


class Strip(NamedTuple):
    """A straight piece of cardboard, which runs east or north from a corner."""

    corner: Cell
    way: Heading
    cells: int
    length_mm: float

    @property
    def end(self) -> Cell:
        return self.corner.step(self.way, self.cells)


def within_reach(maze: Maze) -> set[Cell]:
    """Return the cells that a robot can reach from the start."""
    return set(reachable(maze.start.cell, maze.walls.exits))


def wall_segments(maze: Maze) -> set[WallSegment]:
    """Return the walls to build: those round reachable cells that are not known to be open."""
    segments = set()
    for cell in within_reach(maze):
        for heading in HEADINGS:
            if maze.walls.physical((cell, heading)) is not Wall.OPEN:
                corner, end = cell.side_ends(heading)
                segments.add((corner, corner.heading_to(end)))
    return segments


def cut_list(maze: Maze, cell_mm: float, wall_mm: float) -> list[Strip]:
    """Return the strips, longest first. Those that run north butt against those that run east."""
    segments = wall_segments(maze)
    across = {c.step(way, n) for c, way in segments if way is Heading.EAST for n in (0, 1)}
    strips = []
    for way in (Heading.EAST, Heading.NORTH):
        corners = sorted((c for c, w in segments if w is way), key=lambda c: (c[way], c[1 - way]))
        taken = across if way is Heading.NORTH else set()
        for first, cells in _runs(corners, way, taken).items():
            pieces = -(-cells // max(1, int((LONGEST_MM - wall_mm) // cell_mm)))
            cuts = [cells * piece // pieces for piece in range(pieces + 1)]
            for begin, end in pairwise(cuts):
                ends = [first.step(way, at) for at in (begin, end) if at in (0, cells)]
                overhang_mm = sum(-wall_mm / 2 if at in taken else wall_mm / 2 for at in ends)
                length_mm = (end - begin) * cell_mm + overhang_mm
                strips.append(Strip(first.step(way, begin), way, end - begin, length_mm))
    return sorted(strips, key=lambda strip: -strip.length_mm)


def _runs(corners: list[Cell], way: Heading, breaks: set[Cell]) -> dict[Cell, int]:
    """Join segments that meet end to end. Return each run's first corner and length in cells."""
    runs: dict[Cell, int] = {}
    end = None
    for corner in corners:
        if corner != end or corner in breaks:
            first = corner
        runs[first], end = runs.get(first, 0) + 1, corner.step(way)
    return runs
