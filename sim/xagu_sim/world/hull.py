"""The robot's whole outline against walls and posts."""

import numpy as np

from xagu.robot.profile import Body
from xagu_sim.world.arena import Arena, Box


class Hull:
    def __init__(self, body: Body, arena: Arena) -> None:
        self.radius_mm = body.sweep_mm / 2
        self._arena = arena
        self._corners = np.array([complex(*corner) for corner in body.outline])
        edges = np.roll(self._corners, -1) - self._corners
        self._normals = edges / np.abs(edges) * -1j
        self._depths = (self._corners / self._normals).real

    def clearance(self, place: complex, facing: complex) -> tuple[float, complex]:
        """The gap to the nearest box, negative inside it, and the way out of it."""
        nearest = self._arena.cell_mm / 4, 0j
        for box in self._arena.boxes_near(self._arena.cell_at(place), 1):
            local = (place - box.centre) / box.along
            least = max(abs(local.real) - box.half_length, abs(local.imag) - box.half_width)
            if least - self.radius_mm < nearest[0]:
                found = self._separation(box, place, facing)
                nearest = found if found[0] < nearest[0] else nearest
        return nearest

    def lever_mm(self, facing: complex, way_out: complex) -> float:
        """The arm by which a push along `way_out` turns the body to the left."""
        corners = self._corners * facing / way_out
        return float(-corners[corners.real.argmin()].imag)

    def _separation(self, box: Box, place: complex, facing: complex) -> tuple[float, complex]:
        """Two convex shapes are apart if a side of either one parts them."""
        corners = (place - box.centre + self._corners * facing) / box.along
        xs, ys = corners.real, corners.imag
        normals = self._normals * (facing / box.along)
        gaps = (
            ((box.centre - place) / box.along / normals).real
            - np.abs(normals.real) * box.half_length
            - np.abs(normals.imag) * box.half_width
            - self._depths
        )
        best = gaps.argmax()
        gap, way_out = max(
            (xs.min() - box.half_length, 1),
            (-xs.max() - box.half_length, -1),
            (ys.min() - box.half_width, 1j),
            (-ys.max() - box.half_width, -1j),
            (gaps[best], -normals[best]),
            key=lambda parting: parting[0],
        )
        return float(gap), complex(way_out * box.along)
