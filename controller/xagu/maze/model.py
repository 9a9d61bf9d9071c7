"""A maze: walls, a start and a goal. A 0/1 matrix is one too, with its obstacles walled in."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xagu.errors import BadInput
from xagu.maze.geometry import HEADINGS, Cell, Heading, Pose, Size, Turn
from xagu.maze.scene import Drawable, Scene
from xagu.maze.walls import Side, Wall, Walls

# Clockwise from north-west. A trace numbers them from 1.
EIGHT_STEPS = ((-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0))
CORNER_START = Pose(Cell(0, 0), Heading.NORTH)


def start_pose(walls: Walls, cell: Cell, otherwise: Heading = Heading.NORTH) -> Pose:
    """Return how a robot starts in a cell: facing into the maze, if the cell is an entrance."""
    inward = (heading for heading in HEADINGS if (cell, heading.turned(Turn.ABOUT)) in walls.gaps)
    return Pose(cell, next(inward, otherwise))


class Course(NamedTuple):
    """What a mouse is told of a maze before a run: everything but the walls."""

    size: Size
    start: Pose
    goal: frozenset[Cell]


@dataclass(frozen=True, repr=False)
class Maze(Drawable):
    """A maze as its file gives it. If no goal is marked, the goal is the centre."""

    walls: Walls
    start: Pose = CORNER_START
    marked_goal: frozenset[Cell] = frozenset()
    obstacles: frozenset[Cell] | None = None  # None unless the maze is a matrix
    remarks: tuple[str, ...] = field(default=(), compare=False)  # what the parser had to assume
    line_numbers: range = field(default=range(0), compare=False)  # in its text file

    def __post_init__(self) -> None:
        for role, cells in (("start", [self.start.cell]), ("goal", sorted(self.marked_goal))):
            for cell in cells:
                if not self.size.holds(cell):
                    raise BadInput(f"the {role} {cell} is outside the {self.size} maze")
        if self.obstacles and self.start.cell in self.obstacles:
            raise BadInput(f"the start {self.start.cell} is an obstacle")

    @classmethod
    def from_matrix(
        cls, size: Size, obstacles: Collection[Cell], start: Cell, goal: Collection[Cell]
    ) -> "Maze":
        walls = Walls(size, Wall.OPEN)
        for cell in obstacles:
            for heading in HEADINGS:
                walls[cell, heading] = Wall.CLOSED
        return cls(walls, Pose(start, Heading.EAST), frozenset(goal), frozenset(obstacles))

    @property
    def size(self) -> Size:
        return self.walls.size

    @property
    def goal(self) -> frozenset[Cell]:
        return self.marked_goal or self.size.centre()

    @property
    def course(self) -> Course:
        return Course(self.size, self.start, self.goal)

    @property
    def behind_start(self) -> Side:
        return self.start.cell, self.start.heading.turned(Turn.ABOUT)

    @property
    def entrance(self) -> Side | None:
        """The gap in the outer wall behind the start, if there is one."""
        return self.behind_start if self.behind_start in self.walls.gaps else None

    @property
    def may_have_entrance(self) -> bool:
        """Whether the outer wall behind the start is unknown, as a robot does not look there."""
        side = self.behind_start
        return self.walls.is_outer(side) and self.walls.physical(side) is Wall.UNKNOWN

    @property
    def named_gaps(self) -> dict[Side, str]:
        """Each gap in the outer wall, as the "entrance", an "exit" from the goal, or a "gap"."""
        entrance, goal = self.entrance, self.goal
        return {
            side: "entrance" if side == entrance else "exit" if side[0] in goal else "gap"
            for side in self.walls.gaps
        }

    def scene(self) -> Scene:
        return Scene(self.walls, self.start.cell, self.goal, self.obstacles)

    def facing(self, heading: Heading) -> "Maze":
        return replace(self, start=Pose(self.start.cell, heading))

    def turned(self, turn: Turn) -> "Maze":
        """Return the walls, the start and the goal, rotated clockwise by quarter turns."""
        if turn is Turn.NONE:
            return self
        width, height = self.size

        def moved(cell: Cell) -> Cell:
            return Cell(cell.y, width - 1 - cell.x)

        walls = Walls(Size(height, width))
        for cell, way in (*self.walls.inner_sides(), *self.walls.outer_sides()):
            side = moved(cell), way.turned(Turn.RIGHT)
            walls.set_physical(side, self.walls.physical((cell, way)))
        start = Pose(moved(self.start.cell), self.start.heading.turned(Turn.RIGHT))
        return Maze(walls, start, frozenset(map(moved, self.marked_goal))).turned(Turn(turn - 1))

    def with_ends(self, start: Cell | None, goal: Collection[Cell]) -> "Maze":
        """Return the maze with another start or goal. Either may be left as it is."""
        pose = self.start
        if start and start != pose.cell:
            pose = start_pose(self.walls, start, Heading.NORTH if self.entrance else pose.heading)
        return replace(self, start=pose, marked_goal=frozenset(goal) or self.marked_goal)

    def eight_exits(self, cell: Cell) -> list[Cell]:
        """Return a matrix cell's free neighbours, diagonal ones included."""
        assert self.obstacles is not None
        around = (Cell(cell.x + dx, cell.y + dy) for dx, dy in EIGHT_STEPS)
        return [near for near in around if self.size.holds(near) and near not in self.obstacles]
