"""Reads and writes matrices: 0 or 2 for a free cell, 1 for an obstacle, 9 for the goal."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from xagu.errors import BadInput
from xagu.maze.formats.start_and_goal import WORDS, Ends
from xagu.maze.formats.table import Row, whole_number
from xagu.maze.geometry import Cell, Size
from xagu.maze.model import Maze
from xagu.maze.routes import shortest_route

_FREE, _OBSTACLE, _VISITED, _GOAL = VALUES = 0, 1, 2, 9
_SWAP_ADVICE = 'if 1 is a free cell, add the line "1 = open" to the file'
_KEY = re.compile(
    r"(?:^[\W_]*|[,;(:#/] *)([01]) *(?:=|:|is|means) *(?:an? )?"
    r"(?:(open|free|path|passage)|wall|obstacle|blocked)",
    re.IGNORECASE,
)


def extract_key(lines: list[str]) -> tuple[list[str], int | None]:
    """Remove any key such as "1 = open". Also return the value that it gives to an obstacle."""
    keys = [_KEY.findall(line) for line in lines]
    said = {int(digit) ^ bool(is_open) for found in keys for digit, is_open in found}
    if len(said) > 1:
        raise BadInput("the key gives 0 and 1 the same meaning; keep one line, such as 1 = open")
    return list(map(without_key, lines)), min(said, default=None)


def without_key(line: str) -> str:
    """Return a line up to any key such as "1 = open"."""
    return _KEY.split(line, 1)[0]


def read(rows: list[Row], obstacle: int | None) -> Maze:
    """Read a table of cells. `obstacle` is the value that the file's key gives to one, if any."""
    _refuse_wall_bits(rows)
    width = Counter(len(row.fields) for row in rows).most_common(1)[0][0]
    size = Size(width, len(rows)).checked()
    cells: dict[int, set[Cell]] = {value: set() for value in VALUES}
    marks: dict[Cell, str] = {}
    # Beside 1s, an X is as likely to mark the goal as to be an obstacle.
    ones = any(whole_number(field) == 1 for row in rows for field in row.fields)
    symbols = {".": _FREE} | ({} if ones else dict.fromkeys("Xx#", _OBSTACLE))
    for y, row in zip(reversed(range(size.height)), rows, strict=True):
        if len(row.fields) != width:
            raise row.error(f"this row has {len(row.fields)} values but the others have {width}")
        for x, field in enumerate(row.fields):
            if field.upper() in WORDS:
                marks[Cell(x, y)] = WORDS[field.upper()]
            elif (value := symbols[field] if field in symbols else row.number(x)) in cells:
                cells[value].add(Cell(x, y))
            else:
                raise row.error(
                    f"column {x + 1} is {value}; use 0 (free), 1 (obstacle) or 9 (goal)"
                )
    marks |= dict.fromkeys(cells[_GOAL], "G")
    if obstacle is not None or not ones:
        return assemble(size, cells[obstacle if ones and obstacle == 0 else _OBSTACLE], marks)
    return _assemble_checking_swap(size, cells[_OBSTACLE], cells[_FREE], marks)


def assemble(size: Size, obstacles: Collection[Cell], marks: dict[Cell, str]) -> Maze:
    """Make a matrix. An unmarked start or goal is a gap in its border, or else a corner."""
    ends = Ends()
    for cell, letters in marks.items():
        for letter in letters:
            ends.mark(letter, cell)
    top_left, bottom_right = Cell(0, size.height - 1), Cell(size.width - 1, 0)
    gaps = [cell for cell in _border(size) if cell not in obstacles]
    corners = (top_left, bottom_right, Cell(0, 0), Cell(size.width - 1, size.height - 1))
    walled = min(size) > 2 and all(corner in obstacles for corner in corners)
    inset = int(walled and len(gaps) <= 2 and ends.take_gaps(gaps))
    start = ends.start or Cell(inset, size.height - 1 - inset)
    goal = ends.goal or {Cell(size.width - 1 - inset, inset)}
    return replace(Maze.from_matrix(size, obstacles, start, goal), remarks=tuple(ends.remarks))


def _border(size: Size) -> list[Cell]:
    """Return the cells round the edge, in reading order."""
    width, height = size
    return [
        Cell(x, y)
        for y in reversed(range(height))
        for x in (range(width) if y in (0, height - 1) else sorted({0, width - 1}))
    ]


def _assemble_checking_swap(
    size: Size, ones: set[Cell], zeros: set[Cell], marks: dict[Cell, str]
) -> Maze:
    """Make a matrix, and warn if it works better with 1 as a free cell, as many programs write."""

    def works_swapped() -> bool:
        try:
            return bool(zeros) and _has_route(assemble(size, zeros, marks))
        except BadInput:
            return False

    try:
        maze = assemble(size, ones, marks)
    except BadInput as error:
        if works_swapped():
            raise BadInput(f"{error}, and 0 and 1 look swapped; {_SWAP_ADVICE}") from error
        raise
    ringed = min(size) > 4 and sum(cell not in zeros for cell in _border(size)) <= 2
    if (ringed or not _has_route(maze)) and works_swapped():
        return replace(maze, remarks=(*maze.remarks, f"0 and 1 may be swapped; {_SWAP_ADVICE}"))
    return maze


def _has_route(maze: Maze) -> bool:
    return shortest_route(maze.walls, maze.start, maze.goal) is not None


def _refuse_wall_bits(rows: list[Row]) -> None:
    fields = [field for row in rows for field in row.fields]
    values = [int(f, 16) if re.fullmatch("[A-Fa-f]", f) else whole_number(f) for f in fields]
    odd = [value for value in values if value is not None and value not in VALUES]
    if len(set(odd)) > 1 and len(odd) > len(fields) / 3 and max(odd) < 256:
        raise BadInput(
            "these numbers look like wall bits, one number for each cell, and the order of the "
            "bits differs from author to author; write the maze as a drawing, or as lines of "
            "x y N E S W"
        )


def write(maze: Maze, *, marks_start: bool = False) -> list[str]:
    """Return a maze as the lines of a CSV matrix."""
    maze = as_matrix(maze)
    obstacles, (width, height) = maze.obstacles or frozenset(), maze.size
    values: dict[Cell, object] = dict.fromkeys(maze.goal, _GOAL)
    values |= dict.fromkeys(obstacles, _OBSTACLE)
    inset = int(obstacles.issuperset(_border(maze.size)))
    if marks_start or Cell(inset, height - 1 - inset) in obstacles:
        values[maze.start.cell] = "S"  # without it, the start would be read as an obstacle
    return [
        ",".join(str(values.get(Cell(x, y), _FREE)) for x in range(width))
        for y in reversed(range(height))
    ]


def as_matrix(maze: Maze) -> Maze:
    """Convert a maze to a matrix, with a cell for each wall and post: (x,y) becomes (2x+1,2y+1)."""
    if maze.obstacles is not None:
        return maze
    size = Size(2 * maze.size.width + 1, 2 * maze.size.height + 1)
    try:
        size.checked()
    except BadInput as error:
        raise BadInput(f"as a matrix each wall takes a cell, and {error}") from error

    def between(one: Cell, other: Cell) -> Cell:
        return Cell(one.x + other.x + 1, one.y + other.y + 1)

    free = {between(c, near) for c in maze.size.cells() for near in [c, *maze.walls.exits(c)]}
    free |= {between(cell, cell.step(heading)) for cell, heading in maze.walls.gaps}
    start = between(maze.start.cell, maze.start.cell)
    goal = {between(cell, cell) for cell in maze.goal}
    return Maze.from_matrix(size, set(size.cells()) - free, start, goal)
