"""Reading and writing maze files."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samples import DRAWING, MATRIX, fewest_moves, matrices, maze_of, wall_mazes
from xagu.errors import BadInput
from xagu.maze.formats import Format, dump, load, parse
from xagu.maze.generate import Kind, generate
from xagu.maze.geometry import Cell, Heading, Size
from xagu.maze.walls import Wall

NUM = "0 0 0 1 1 1\n0 1 1 0 0 1\n1 0 0 0 1 1\n1 1 1 1 0 0\n2 0 0 1 1 0\n2 1 1 1 0 1\n"


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "double spaced": lambda text: text.replace("\n", "\n \n"),
    "titled": lambda text: f"Año 2 - maze (3) o + o\n\n{text}\nmade on 3 May, 2 boxes\n",
    "numbered title": lambda text: f"Maze 1\n2026\n{text}",
    "fenced": lambda text: f"```text\n{text}```\n",
    "indented": each_line(lambda line: f"\t  {line}  "),
    "first indent lost": lambda text: each_line(lambda line: f"    {line}")(text).lstrip(),
    "quoted": each_line(lambda line: f"> {line}"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "zero-width spaces": lambda text: text.replace("\n", "\u200b\n"),
}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@pytest.mark.parametrize("text", [DRAWING, MATRIX, NUM], ids=["drawing", "matrix", "num"])
class TestAsPeopleSaveIt:
    @pytest.mark.parametrize("way", SAVED)
    def test_the_layout_does_not_change_the_maze(self, text, way):
        assert maze_of(SAVED[way](text)) == maze_of(text)

    @pytest.mark.parametrize("encoding", ENCODINGS)
    @pytest.mark.parametrize("title", ["", "Sábado\n"])
    def test_the_encoding_does_not_change_the_maze(self, text, encoding, title):
        assert parse((title + text).encode(encoding)) == maze_of(text)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("+", "o"),
        str.lower,
        lambda text: text.replace("-", "\u2013"),
        each_line(lambda line: "".join(c for i, c in enumerate(line) if i % 4 != 1)),
    ],
)
def test_other_posts_dashes_and_widths_give_the_same_maze(change):
    assert maze_of(change(DRAWING)) == maze_of(DRAWING)


@pytest.mark.parametrize(
    "change",
    [
        *(
            lambda text, s=separator: text.replace(" ", s)
            for separator in (",", ";", "\t", "", ", ")
        ),
        lambda text: text.replace("0", "Ø"),
        lambda text: text.replace("0", "0.0").replace("1", "1.000000000000000000e+00"),
        lambda text: "sep=;\nMaze;;;;\n" + text.replace(" ", ";") + ";;;;\n",
        lambda text: ",,\n" + each_line(lambda line: ",," + line.replace(" ", ",") + ",")(text),
        each_line(lambda line: ",".join(f'"{value}"' for value in line.split())),
        each_line(lambda line: f"| {line.replace(' ', ' | ')} |"),
        lambda text: f"maze = {[[int(v) for v in line.split()] for line in text.splitlines()]}",
        lambda text: "int maze[4][5] = {\n{" + "}, // row\n{".join(text.splitlines()) + "}\n};",
        lambda text: "[[" + "]\n [".join(text.splitlines()) + "]]",
        lambda text: "A B C D E\n" + text,
    ],
)
def test_other_separators_and_wrappings_give_the_same_matrix(change):
    assert maze_of(change(MATRIX)) == maze_of(MATRIX)


def test_slashed_zeros_in_a_windows_code_page_are_zeros():
    assert parse(MATRIX.replace("0", "Ø").encode("cp1252")) == maze_of(MATRIX)


def test_a_drawing_has_its_walls_and_marks():
    maze = maze_of(DRAWING.replace("|           |\n+   +---", "|   .       |\n+   +---"))
    assert (maze.size, maze.start.cell, maze.goal) == ((4, 3), (0, 0), {(3, 2)})
    assert maze.walls[Cell(0, 0), Heading.EAST] is Wall.CLOSED
    assert maze.walls[Cell(0, 1), Heading.SOUTH] is Wall.OPEN
    assert maze.walls[Cell(2, 1), Heading.WEST] is Wall.UNKNOWN


def test_with_no_marks_the_goal_is_the_centre():
    assert maze_of(DRAWING.replace("G", " ")).goal == {(1, 1), (2, 1)}


def test_a_bordered_matrix_starts_and_ends_in_its_inner_corners():
    maze = maze_of("1111\n1001\n1201\n1111")
    assert (maze.start, maze.goal) == (((1, 2), Heading.EAST), {(2, 1)})


def test_a_matrix_six_wide_is_not_taken_for_num():
    assert maze_of("0 0 0 0 1 1\n0 1 0 1 0 1\n0 0 0 0 0 0\n1 1 0 1 0 0").obstacles


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("dear diary", "no maze found"),
        ("\x01" * 100, "256 bytes"),
        (DRAWING.replace("|   |  ", "|  |  "), "line 4: this row is 16 characters wide"),
        (DRAWING.replace("|   |  ", "|  |   "), "line 4: a | stands inside cell (0,1)"),
        (DRAWING.replace("G", "S"), "(3,2) and (0,0)"),
        (DRAWING.replace("G", "?"), "line 2: cell (3,2) holds '?'"),
        (DRAWING.replace("+   +---+---+", "+   +-- +---+"), "line 5: the north wall of (1,0)"),
        (
            DRAWING.replace("+---", "+   ", 1).replace("S", " ").replace("G", " "),
            "line 1: the north wall of (0,2) is a gap",
        ),
        (DRAWING.replace("+---", "+-x-", 1), "line 1"),
        (DRAWING.replace("+   +   +   +---+\n", ""), "line 3: expected a row of posts"),
        (DRAWING.rsplit("+---+---+---+---+", 1)[0], "line 6: expected the bottom wall"),
        (MATRIX.replace("1 1 0 1 0", "1 1 0 1"), "line 2: this row has 4 values"),
        (MATRIX.replace("1 1 0 1 0", "1 1 7 1 0"), "line 2: column 3 is 7"),
        (MATRIX.replace("0", "NaN", 1), "line 1, column 1: 'NaN'"),
        (MATRIX.replace(" ", ",").replace("0", "#N/A", 1), "line 1, column 1"),
        (MATRIX.replace(" ", ",").replace("0", "", 1), "line 1, column 1: the value is missing"),
        (MATRIX.replace(" ", "").replace("0", "O", 1), "line 1, column 1: 'O'"),
        (MATRIX.replace("0", "O", 4), "line 1, column 1: 'O'"),
        (MATRIX.replace("0", "1", 1), "the start (0,3) is an obstacle"),
        (NUM.replace("0 0 0 1", "0 0 0 0"), "cells (0,0) and (1,0) disagree"),
        (NUM.replace("1 1 1 1 0 0\n", ""), "cell (1,1) of this 3x2 maze has no line"),
        (NUM + "2 1 1 1 0 1\n", "line 7: cell (2,1) is listed twice"),
        (NUM + "900000 1 1 1 0 1\n", "256x256"),
        ("0" * 257, "256x256"),
        ("0\n" * 257, "256x256"),
        ("+-" * 257 + "+\n" + "| " * 257 + "|\n" + "+-" * 257 + "+", "256x256"),
    ],
    ids=lambda value: value[:24],
)
def test_every_refusal_names_the_place_and_the_cause(text, words):
    with pytest.raises(BadInput) as refusal:
        maze_of(text)
    assert words in str(refusal.value)


def test_a_huge_file_is_refused_unread(file):
    with pytest.raises(BadInput, match="larger than the limit"):
        load(file(b"0" * 5_000_000))


@given(wall_mazes())
def test_a_drawing_keeps_everything(maze):
    assert parse(dump(maze, Format.DRAWING)) == maze


@given(wall_mazes())
def test_num_keeps_the_walls(maze):
    assert parse(dump(maze, Format.NUM)).walls == maze.walls


@given(matrices())
def test_a_matrix_keeps_everything(maze):
    assert parse(dump(maze, Format.MATRIX)) == maze


@pytest.mark.parametrize("seed", range(10))
def test_maz_keeps_the_walls(seed):
    maze = generate(Kind.LOOPS, Size(16, 16), seed)
    assert parse(dump(maze, Format.MAZ)).walls == maze.walls


def test_walls_become_cells_of_a_matrix():
    maze = maze_of(DRAWING)
    matrix = parse(dump(maze, Format.MATRIX)).with_ends(Cell(1, 1), ())
    assert fewest_moves(matrix) == 2 * fewest_moves(maze)


@given(
    st.sampled_from([DRAWING, MATRIX, NUM]),
    st.integers(0, 130),
    st.integers(0, 20),
    st.binary(max_size=4) | st.text("+-|o .SG019,\n[", max_size=6).map(str.encode),
)
def test_damage_gives_a_maze_or_a_refusal_and_never_a_crash(text, at, length, patch):
    data = text.encode()
    with contextlib.suppress(BadInput):
        maze = parse(data[:at] + patch + data[at + length :])
        assert maze.size.holds(maze.start.cell)


def test_short_ascii_is_not_taken_for_utf_16():
    assert maze_of("#####\n#...#\n" + "#.#.#\n" * 8 + "#####\n").size == (5, 11)
