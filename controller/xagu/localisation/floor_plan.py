"""The maze's walls in millimetres, for casting rays and measuring clearance."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xagu.maze.geometry import Heading
from xagu.maze.walls import Wall, Walls
from xagu.planning.corridor import Floats, Indices, Points
from xagu.robot.dynamics import Shape

NO_WALL = -1
_MARGIN = 2  # cells round the maze: one for its south and west walls, and one of open floor
_GUESS_BITS = 31  # random bits in a version, which its unknown walls share


class FloorPlan:
    """Many versions of a map at once, each with its own new wall and guesses at unknown walls.

    Points are complex, east + north * 1j, from the centre of cell (0,0). The first axis of an
    array of them is the version.
    """

    def __init__(self, known: Walls, shape: Shape) -> None:
        self._cell_mm = shape.cell_mm
        self._face_mm, self._post_mm = (shape.cell_mm - shape.wall_mm) / 2, shape.wall_mm / 2
        width, height = known.size
        inside = np.reshape(known.by_cell(), (height, width, 4))[..., [Heading.EAST, Heading.NORTH]]
        walls = np.pad(inside, ((_MARGIN,), (_MARGIN,), (0,)), constant_values=Wall.OPEN)
        for cell, way in known.outer_sides():
            x, y = min(cell, cell.step(way))
            walls[y + _MARGIN, x + _MARGIN, 1 - way % 2] = known.physical((cell, way))
        self._walls, (self._rows, self._columns, _) = walls.ravel(), walls.shape
        self.new_walls: Indices = np.array([NO_WALL])  # as `wall_at` numbers them
        self.guesses: Indices = np.array([0])

    def draw(self, new_walls: Indices, random: np.random.Generator) -> None:
        """Make a version for each of `new_walls`, with random guesses."""
        self.new_walls, self.guesses = (
            new_walls,
            random.integers(2**_GUESS_BITS, size=len(new_walls)),
        )

    def keep(self, versions: Indices) -> None:
        self.new_walls, self.guesses = self.new_walls[versions], self.guesses[versions]

    def likeliest(self) -> "FloorPlan":
        """Return a single version, with the commonest new wall and every unknown wall standing."""
        plan = copy(self)
        walls, counts = np.unique(self.new_walls, return_counts=True)
        plan.new_walls, plan.guesses = walls[[counts.argmax()]], np.array([2**_GUESS_BITS - 1])
        return plan

    def wall_at(self, points: Points, northward: NDArray[np.bool_] | bool) -> Indices:
        """Return the number of the nearest place for a wall that bars the way north, or east."""
        cells = points / self._cell_mm - np.where(northward, 0.5j, 0.5)
        x = np.clip(np.rint(cells.real) + _MARGIN, 0, self._columns - 1)
        y = np.clip(np.rint(cells.imag) + _MARGIN, 0, self._rows - 1)
        return np.asarray(2 * (y * self._columns + x) + northward, np.intp)

    def room_mm(self, points: Points) -> Floats:
        """Return each point's distance to the nearest wall or post, negative inside one."""
        east_mm, north_mm = self._to_face_mm(points.real), self._to_face_mm(points.imag)
        room_mm: Floats = np.minimum(
            np.where(self._is_closed(points, northward=False), east_mm, np.inf),
            np.where(self._is_closed(points, northward=True), north_mm, np.inf),
        )
        return np.minimum(room_mm, np.maximum(east_mm, north_mm))

    def cast(self, lenses: Points, aims: Points) -> tuple[Floats, Floats]:
        """Return each ray's length (infinite past about a cell) and the cosine of its incidence."""
        lengths, cosines = [], []
        for axis in (1, 1j):
            start, aim = lenses / axis, aims / axis
            ahead_mm = self._face_mm - np.sign(aim.real) * start.real
            # A lens that seems to be a little way into a wall is on it.
            gap_mm = np.maximum((ahead_mm + self._post_mm) % self._cell_mm - self._post_mm, 0)
            mm = gap_mm / np.maximum(abs(aim.real), 1e-6)
            on_post = self._to_face_mm(start.imag + mm * aim.imag) < 0
            stopped = on_post | self._is_closed(lenses + mm * aims, northward=axis != 1)
            lengths.append(np.where(stopped, mm, np.inf))
            cosines.append(abs(aim.real))
        return np.minimum(*lengths), np.where(lengths[0] < lengths[1], *cosines)

    def _to_face_mm(self, mm: NDArray[np.floating[Any]]) -> Floats:
        return np.asarray(self._face_mm - abs(mm - self._cell_mm * np.rint(mm / self._cell_mm)))

    def _is_closed(self, points: Points, *, northward: bool) -> NDArray[np.bool_]:
        numbers = self.wall_at(points, northward).T
        walls, guessed = self._walls[numbers], self.guesses >> numbers % _GUESS_BITS & 1
        closed = np.where(walls == Wall.UNKNOWN, guessed, walls == Wall.CLOSED)
        return np.asarray(closed | (numbers == self.new_walls), bool).T
