"""Works out a maze's start and goal, from its marks and from gaps in its outer wall."""

from collections import defaultdict

from xagu.errors import BadInput
from xagu.maze.geometry import Cell
from xagu.maze.model import CORNER_START, Maze, start_pose
from xagu.maze.walls import Walls, describe

GOAL_LETTERS = ("G", "E", "F")  # goal, end and finish
LETTERS = ("S", *GOAL_LETTERS)
MARKS = "".join(LETTERS) + "".join(LETTERS).lower()
WORDS = {letter: letter for letter in LETTERS}
WORDS |= {"START": "S", "ENTRANCE": "S", "ENTRY": "S", "IN": "S"}
WORDS |= dict.fromkeys(["GOAL", "END", "EXIT", "FINISH", "OUT"], "G")


class Ends:
    """Collects the letters that mark cells, and gives the start and goal that they mean."""

    def __init__(self) -> None:
        self._marked: dict[str, list[Cell]] = defaultdict(list)
        self.remarks: list[str] = []

    def mark(self, letter: str, cell: Cell) -> None:
        if cell not in self._marked[letter]:
            self._marked[letter].append(cell)

    @property
    def start(self) -> Cell | None:
        starts = self._marked["S"]
        if len(starts) > 1:
            raise BadInput(f"there is more than one start: S is in {starts[0]} and {starts[1]}")
        return starts[0] if starts else None

    @property
    def goal(self) -> frozenset[Cell]:
        goals, ends, finishes = (self._marked[letter] for letter in GOAL_LETTERS)
        if ends and (goals or finishes or (ends[1:] and not self.start)):
            raise BadInput(f"the E in {ends[0]} may be an entrance or an end; write S or G")
        # Some people write F for floor or free. A finish is one cell, or a contest's 2x2 square.
        scattered = any(max(axis) - min(axis) > 1 for axis in zip(*finishes, strict=True))
        if finishes and (goals or scattered):
            raise BadInput(
                f"the F in {finishes[0]} may be the finish or a free cell; "
                "write G for each goal, and no letter in a free cell"
            )
        return frozenset(goals or ends or finishes)

    def take_gaps(self, gaps: list[Cell]) -> bool:
        """Use gaps, in reading order, for the missing marks. Return False if the counts differ."""
        spare = [cell for cell in gaps if cell != self.start and cell not in self.goal]
        missing = [letter for letter, found in (("S", self.start), ("G", self.goal)) if not found]
        if spare and len(spare) != len(missing):
            return False
        taken = []
        for letter, cell in zip(missing, spare, strict=False):
            self.mark(letter, cell)
            taken.append(f"{cell} as the {'start' if letter == 'S' else 'goal'}")
        if taken:
            self.remarks.append(
                f"gaps in the outer wall are read as entrance and exit: {' and '.join(taken)}; "
                "mark S and G to choose others"
            )
        return True

    def maze(self, walls: Walls) -> Maze:
        """Return the maze with this start and goal. Remark on other gaps, which may be typos."""
        start, remarks = start_pose(walls, self.start or CORNER_START.cell), [*self.remarks]
        ends = {start.cell, *(self.goal or walls.size.centre())}
        if others := [side for side in walls.gaps if side[0] not in ends]:
            more = f" (one of {len(others)} such gaps)" if others[1:] else ""
            remarks.append(
                f"{describe(others[0])} is a gap in the outer wall at neither the start nor the "
                f"goal{more}"
            )
        return Maze(walls, start, self.goal, remarks=tuple(remarks))
