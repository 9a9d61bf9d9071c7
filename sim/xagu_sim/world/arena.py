"""The maze in millimetres: walls, posts and furniture as boxes, from the south-west corner."""

import cmath
import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from ctypes import Structure, c_double
from functools import cache
from itertools import accumulate, pairwise, product
from random import Random
from typing import Annotated, NamedTuple

from xagu.maze.geometry import Cell, Heading
from xagu.maze.model import Maze
from xagu.maze.strips import wall_segments
from xagu.maze.walls import Side
from xagu.robot.parts.sections import ROOMY_MM, Robot
from xagu_sim.world.errors import Errors, Range, exactly
from xagu_sim.world.layout import POINTER, ZERO, Vec, struct, vec

CONTEST_SIZE, CONTEST_CELL_MM = (16, 16), 180
OVERLAP_MM = 0.5  # so that no ray slips between boxes that meet
POST, EAST, NORTH, WEST, SOUTH = range(5)
FORWARD = dict(zip(Heading, (1j, 1 + 0j, -1j, -1 + 0j), strict=True))  # east is the real axis
LEG_MM = Range(25, 70)
ROOM_WALL_MM = 8000
BESIDE_MAZE_MM = 100  # the least room between a room's wall and a corner of the maze
WIDEST_BEARING_RAD = math.radians(85)  # of furniture, from straight out of an exit


@struct
class Edge(Structure):
    """One end of a face."""

    place: Vec
    wing_mm: float  # the length of the face that makes an inside corner with it, if one does
    free: bool  # no other box carries on from it


@struct
class Face(Structure):
    """The part of a box's side that no other box hides."""

    normal: Vec
    length_mm: float
    edges: Annotated[Sequence[Edge], 2]


@struct
class Box(Structure):
    """A wall, a post or a piece of furniture, as a rectangle seen from above."""

    centre: Vec
    along: Vec
    half_length_mm: float
    half_width_mm: float
    reflectivity: float
    round: bool = ZERO  # sound meets the circle through its corners
    faces: Annotated[Sequence[Face], 4] = ZERO


@struct
class Corner(Structure):
    """The post and the four walls at a corner of the grid: each a box's index plus one, or 0."""

    boxes: Annotated[list[int], 5]


@struct
class Lines(Structure):
    """The places of the grid's lines, from west to east or from south to north."""

    count: int
    mm: Annotated[Sequence[float], POINTER]

    def in_cells(self, mm: float, cell_mm: float) -> float:
        """Convert a place to cells. Outside the maze, the grid goes on in cells of `cell_mm`."""
        lines = self.mm[: self.count]
        line = max(0, bisect(lines, mm) - 1)
        width_mm = lines[line + 1] - lines[line] if 0 <= mm < lines[-1] else cell_mm
        return line + (mm - lines[line]) / width_mm

    def place_mm(self, line: int, cell_mm: float) -> float:
        """Return the place of a line, which may be outside the maze."""
        nearest = min(max(line, 0), self.count - 1)
        return self.mm[nearest] + (line - nearest) * cell_mm


@struct
class Arena(Structure):
    """All of a maze's boxes, indexed by the corners of the grid, and then the furniture."""

    cell_mm: float  # about which the widths of the rows and columns vary
    narrowest_mm: float
    columns: Lines
    rows: Lines
    corners: Annotated[Sequence[Corner], POINTER] = ZERO
    box_count: int = ZERO
    furniture_count: int = ZERO
    boxes: Annotated[Sequence[Box], POINTER] = ZERO

    def in_cells(self, point: complex) -> complex:
        """Convert a point to cells, so that every corner of the grid is at whole numbers."""
        x = self.columns.in_cells(point.real, self.cell_mm)
        return complex(x, self.rows.in_cells(point.imag, self.cell_mm))

    def cell_at(self, point: complex) -> Cell:
        cells = self.in_cells(point)
        return Cell(math.floor(cells.real), math.floor(cells.imag))

    def corner_of(self, cell: Cell) -> complex:
        """Return a cell's south-west corner."""
        x = self.columns.place_mm(cell.x, self.cell_mm)
        return complex(x, self.rows.place_mm(cell.y, self.cell_mm))

    def centre_of(self, cell: Cell) -> complex:
        return (self.corner_of(cell) + self.corner_of(Cell(cell.x + 1, cell.y + 1))) / 2

    def middle_of(self, side: Side) -> complex:
        """Return the middle of the line between a cell and its neighbour."""
        cell, heading = side
        half = self.centre_of(cell) - self.corner_of(cell)
        way = FORWARD[heading]
        return self.centre_of(cell) + complex(way.real * half.real, way.imag * half.imag)


def panel(start: complex, end: complex, thickness_mm: float = 20) -> Box:
    """Return a flat piece of furniture, such as a room's wall, between two points."""
    length_mm = abs(end - start)
    along = (end - start) / length_mm
    return Box(vec((start + end) / 2), vec(along), length_mm / 2, thickness_mm / 2, 1)


def leg(centre: complex, width_mm: float, turned_rad: float | None = None) -> Box:
    """Return a table's leg, which is square if it is given an angle, and otherwise round."""
    half_mm = width_mm / (2 if turned_rad is not None else 2 * math.sqrt(2))
    along = cmath.rect(1, turned_rad or 0)
    return Box(vec(centre), vec(along), half_mm, half_mm, 1, turned_rad is None)


class _WallEnd(NamedTuple):
    """A wall where it reaches a corner."""

    offset_mm: float  # north or east of its line
    half_width_mm: float


class Builder:
    """Builds mazes with one seed's errors.

    Each wall's errors are drawn when it is first put up, and kept. The cell and the widths of the
    rows and columns are the same in any maze.
    """

    def __init__(self, build: Robot, errors: Errors, seed: int) -> None:
        self._cells, self._errors, self._seed = build.maze, errors, seed
        walls, cutting = Random(f"arena {seed}"), Random(f"cutting {seed}")
        thickness = errors.wall_mm or exactly(build.maze.wall_mm)
        self._offset_mm = cache(lambda wall: errors.wall_offset_mm.draw(walls))
        self._slant_deg = cache(lambda wall: errors.wall_slant_deg.draw(walls))
        self._reflectivity = cache(lambda box: errors.reflectivity.draw(walls))
        self._half_width_mm = cache(lambda wall: thickness.draw(cutting) / 2)
        self._joint_mm = cache(lambda corner: errors.joint_mm.draw(cutting))
        # A contest's cells are smaller than this rule allows, and its robots are made for them.
        least = min(1, (build.body.sweep_mm + ROOMY_MM + thickness.high) / build.maze.cell_mm)
        scale = Range(*(max(least, limit) for limit in errors.cell)).draw(Random(f"cell {seed}"))
        self._cell_mm = build.maze.cell_mm * scale

    def arena(self, maze: Maze, furniture: Sequence[Box] = ()) -> Arena:
        """Build a maze, with what the seed puts outside its exits, and any other furniture."""
        places = []
        for name, cells in zip(("columns", "rows"), maze.size, strict=True):
            random = Random(f"{name} {self._seed}")
            widths = [self._errors.row_width.draw(random) for _ in range(cells)]
            places.append([at * self._cell_mm for at in accumulate(widths, initial=0)])
        narrowest_mm = min(b - a for lines in places for a, b in pairwise(lines))
        columns, rows = (Lines(len(mm), (c_double * len(mm))(*mm)) for mm in places)  # type: ignore[arg-type]
        arena = Arena(self._cell_mm, narrowest_mm, columns, rows)
        arena.corners = (Corner * (columns.count * rows.count))()  # type: ignore[assignment]
        drawn = [self._outside(arena, maze, gap) for gap in maze.walls.gaps if gap != maze.entrance]
        furniture = [*filter(None, drawn), *furniture]
        boxes = self._walls(arena, maze) + furniture
        arena.box_count, arena.furniture_count = len(boxes), len(furniture)
        arena.boxes = (Box * len(boxes))(*boxes)  # type: ignore[assignment]
        return arena

    def _outside(self, arena: Arena, maze: Maze, gap: Side) -> Box | None:
        """Draw what stands outside an exit: a table's leg, a room's wall, or nothing."""
        random = Random(f"outside {gap[0]} {gap[1].name} {self._seed}")
        kind = random.choice(("leg", "wall", None))
        if not (kind and self._errors.furniture_mm):
            return None
        door, far_mm = arena.middle_of(gap), self._errors.furniture_mm.draw(random)
        width, height = maze.size
        corners = [arena.corner_of(Cell(x, y)) - door for x in (0, width) for y in (0, height)]
        while True:
            bearing_rad = random.triangular(-WIDEST_BEARING_RAD, WIDEST_BEARING_RAD)
            way = FORWARD[gap[1]] * cmath.rect(1, bearing_rad)
            nearest = door + way * far_mm
            if kind == "leg":
                turned_rad = random.choice((None, random.uniform(0, math.pi / 2)))
                return leg(nearest, LEG_MM.draw(random), turned_rad)
            if all((corner / way).real < far_mm - BESIDE_MAZE_MM for corner in corners):
                half = 1j * way * ROOM_WALL_MM / 2
                return panel(nearest - half, nearest + half)

    def _walls(self, arena: Arena, maze: Maze) -> list[Box]:
        """Return a maze's walls and posts, and list them at the arena's corners.

        A contest maze has a post at every corner. Any other is strips, joined as in the cut list.
        """
        posts = tuple(maze.size) == CONTEST_SIZE and self._cells.cell_mm == CONTEST_CELL_MM
        half_post_mm = self._cells.wall_mm / 2
        boxes: list[Box] = []

        def add(centre: complex, along: complex, halves_mm: complex, *at: tuple[Cell, int]) -> None:
            sizes = halves_mm.real, halves_mm.imag
            boxes.append(Box(vec(centre), vec(along), *sizes, self._reflectivity(at)))
            for corner, slot in at:
                arena.corners[corner.y * arena.columns.count + corner.x].boxes[slot] = len(boxes)

        ends: dict[tuple[Cell, Heading], list[_WallEnd]] = defaultdict(list)
        walls = []
        for wall in sorted(wall_segments(maze)):
            first, way = wall
            last = first.step(way)
            length_mm = abs(arena.corner_of(last) - arena.corner_of(first))
            offset_mm, half_mm = self._offset_mm(wall), self._half_width_mm(wall)
            slope = math.tan(math.radians(self._slant_deg(wall)))
            walls.append((first, last, way, length_mm, offset_mm, half_mm, slope))
            ends[first, way].append(_WallEnd(offset_mm - slope * length_mm / 2, half_mm))
            ends[last, way].append(_WallEnd(offset_mm + slope * length_mm / 2, half_mm))

        def overhang_mm(corner: Cell, way: Heading, outward: int) -> float:
            """Return how far a wall goes past a corner. Two walls in line share a joint's error."""
            own, error_mm = ends[corner, way], self._joint_mm(corner)
            if posts:
                return OVERLAP_MM - half_post_mm + error_mm / 2
            crossing = ends[corner, Heading.NORTH if way is Heading.EAST else Heading.EAST]
            if crossing and way is Heading.NORTH:
                face_mm = max(outward * end.offset_mm - end.half_width_mm for end in crossing)
                return face_mm + OVERLAP_MM + error_mm / len(own)
            joint_mm = sum(outward * end.offset_mm for end in crossing) / max(1, len(crossing))
            if len(own) == 2:
                return joint_mm + OVERLAP_MM + error_mm / 2
            if crossing:
                return joint_mm + max(end.half_width_mm for end in crossing)
            return own[0].half_width_mm + error_mm / 2

        for first, last, way, length_mm, offset_mm, half_mm, slope in walls:
            ahead, aside, slots = (
                (1, 1j, (EAST, WEST)) if way is Heading.EAST else (1j, 1, (NORTH, SOUTH))
            )
            before_mm, after_mm = overhang_mm(first, way, -1), overhang_mm(last, way, 1)
            along = cmath.rect(1, cmath.phase(ahead + aside * slope))
            middle = (arena.corner_of(first) + arena.corner_of(last)) / 2 + aside * offset_mm
            add(
                middle + along * (after_mm - before_mm) / 2,
                along,
                complex((length_mm + before_mm + after_mm) / 2, half_mm),
                (first, slots[0]),
                (last, slots[1]),
            )
        if posts:
            for x, y in product(range(arena.columns.count), range(arena.rows.count)):
                add(arena.corner_of(Cell(x, y)), 1, half_post_mm * (1 + 1j), (Cell(x, y), POST))
        return boxes
