"""The maze in millimetres: walls and posts as boxes. Points are complex, east + north * 1j."""

import cmath
import math
from collections import defaultdict
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xagu.maze.geometry import Cell, Heading
from xagu.maze.model import Maze
from xagu.maze.walls import Wall
from xagu.robot.profile import Cells
from xagu_sim.world.errors import Errors, spread

Floats = NDArray[np.float64]
Points = NDArray[np.complex128]
FAR_MM = 1e6


class Box(NamedTuple):
    centre: complex
    along: complex  # a unit vector
    half_length: float
    half_width: float
    reflectivity: float


class Faces:
    """The sides of some boxes, laid out so that many rays meet them all in a few array steps."""

    def __init__(self, boxes: list[Box], viewpoint: complex, roam_mm: float) -> None:
        faces = [
            (box.centre + normal * depth, normal, half, box.reflectivity)
            for box in boxes
            for axis, depth, half in (
                (box.along, box.half_length, box.half_width),
                (box.along * 1j, box.half_width, box.half_length),
            )
            for normal in (axis, -axis)
            if ((viewpoint - box.centre) / normal).real - depth > -roam_mm  # it can be seen
        ]
        self.middles, self.normals, self.halves, self.reflectivities = map(
            np.array, zip(*faces, strict=True)
        )
        self.tangents = self.normals * 1j
        self.ends = np.concatenate(
            [self.middles + s * self.tangents * self.halves for s in (1, -1)]
        )
        # Rows (x, y, 1) times this give a point's place in front of and along each face.
        axes = np.concatenate([self.normals, self.tangents])
        self._frames = np.array([axes.real, axes.imag, -(np.tile(self.middles, 2) / axes).real])

    def cast(self, rays: Floats) -> tuple[Floats, Floats, NDArray[np.intp]]:
        """`rays` is origins (x, y, 1), then as many unit directions (x, y, 0).

        Returns each ray's length, the cosine of its incidence, and the face that it hit.
        """
        count, faces = len(rays) // 2, len(self.halves)
        local = rays @ self._frames
        height, closing = local[:count, :faces], local[count:, :faces]
        length = height / -np.minimum(closing, -1e-9)
        along = local[:count, faces:] + length * local[count:, faces:]
        length[(np.abs(along) > self.halves) | (height < 0)] = FAR_MM
        hit = length.argmin(axis=1)
        index = np.arange(count), hit
        return length[index], -closing[index], hit


def as_rays(origins: Points, directions: Points) -> Floats:
    points = np.concatenate([origins, directions])
    return np.column_stack([points.real, points.imag, np.arange(len(points)) < len(origins)])


class Arena:
    """It has a post at every corner of every cell."""

    def __init__(self, maze: Maze, cells: Cells, errors: Errors, random: Random) -> None:
        self.cell_mm = cells.cell_mm
        self._boxes: dict[Cell, list[Box]] = defaultdict(list)
        self._faces: dict[tuple[Cell, int], Faces] = {}
        half_wall = cells.wall_mm / 2
        width, height = maze.size

        def reflectivity() -> float:
            return 1 + spread(random, errors.reflectivity)

        def wall(corner: Cell, along: complex) -> Box:
            middle = (complex(*corner) + along / 2) * self.cell_mm
            return Box(
                middle + along * 1j * spread(random, errors.wall_offset_mm),
                along * cmath.rect(1, math.radians(spread(random, errors.wall_slant_deg))),
                self.cell_mm / 2 - half_wall,
                half_wall,
                reflectivity(),
            )

        for corner in (Cell(x, y) for x in range(width + 1) for y in range(height + 1)):
            boxes = self._boxes[corner]
            boxes.append(
                Box(complex(*corner) * self.cell_mm, 1, half_wall, half_wall, reflectivity())
            )
            inside = maze.size.holds(corner)
            for heading, along, fits in (
                (Heading.SOUTH, 1, corner.x < width),
                (Heading.WEST, 1j, corner.y < height),
            ):
                if fits and not (inside and maze.walls[corner, heading] is Wall.OPEN):
                    boxes.append(wall(corner, along))

    def cell_at(self, point: complex) -> Cell:
        return Cell(int(point.real // self.cell_mm), int(point.imag // self.cell_mm))

    def centre_of(self, cell: Cell) -> complex:
        return (complex(*cell) + 0.5 + 0.5j) * self.cell_mm

    def boxes_near(self, cell: Cell, reach: int) -> list[Box]:
        """Those in and around the cells up to `reach` away, and some just beyond."""
        steps = range(-reach, reach + 2)
        return [
            b
            for x in steps
            for y in steps
            for b in self._boxes.get(Cell(cell.x + x, cell.y + y), ())
        ]

    def faces_near(self, point: complex, reach: int) -> Faces:
        cell = self.cell_at(point)
        if (cell, reach) not in self._faces:
            if len(self._faces) > 400:
                self._faces.clear()
            boxes = self.boxes_near(cell, reach) or self.boxes_near(Cell(0, 0), 0)
            self._faces[cell, reach] = Faces(boxes, self.centre_of(cell), self.cell_mm)
        return self._faces[cell, reach]
