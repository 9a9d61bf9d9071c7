"""What a picture of a maze shows, and the base class of all that prints as such a picture."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from xagu.maze.geometry import Cell, Pose

if TYPE_CHECKING:
    from xagu.maze.walls import Walls


class Scene(NamedTuple):
    """Walls, with whatever is marked on them."""

    walls: "Walls"
    start: Cell | None = None
    goal: frozenset[Cell] = frozenset()
    obstacles: frozenset[Cell] | None = None  # None unless the maze is a matrix
    trail: Collection[Cell] = ()
    route: Sequence[Cell] = ()
    robot: Pose | None = None
    caption: str = ""


class Drawable(ABC):
    """Prints as a drawing, and shows as a picture in Jupyter.

    The modules that draw are imported on use, because they import the classes that they draw.
    """

    @abstractmethod
    def scene(self) -> Scene:
        """Return what the picture shows."""

    def __repr__(self) -> str:
        from xagu.maze.text_maze import scene_picture

        scene = self.scene()
        return f"{scene_picture(scene).plain}\n{scene.caption}".rstrip()

    def _repr_svg_(self) -> str:
        from xagu.maze.svg import scene_svg

        return scene_svg(type(self).__name__, self.scene())
