"""Gaps in the outer wall, in files and in pictures."""

import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from samples import DRAWING, KIT, maze_of
from xagu.errors import BadInput
from xagu.maze.formats import Format, dump, load, parse
from xagu.maze.generate import Kind, generate, with_gaps
from xagu.maze.geometry import Cell, Heading, Size
from xagu.maze.model import Maze
from xagu.maze.svg import maze_svg
from xagu.maze.text_maze import fitted_map, maze_picture
from xagu.maze.walls import Wall, Walls
from xagu.views.sheet import Paper, Sheet

SIDEWAYS = """\
+---+---+   +
|       | G |
+   +   +   +
  S |       |
+---+---+---+
"""


@st.composite
def gapped(draw, sizes):
    seed = draw(st.integers(0, 1000))
    return with_gaps(generate(Kind.LOOPS, draw(sizes), seed), seed)


def sizes(least):
    return st.builds(Size, st.integers(least, 6), st.integers(least, 6))


@given(gapped(sizes(1)))
def test_a_drawing_keeps_the_entrance_and_the_exit(maze):
    assert parse(dump(maze, Format.DRAWING)) == maze


@given(gapped(sizes(3)))
def test_num_keeps_the_gaps_and_takes_them_for_the_ends(maze):
    read = parse(dump(maze, Format.NUM))
    assert read.walls == maze.walls
    assert {read.start.cell, *read.goal} == {maze.start.cell, *maze.goal}
    assert read.with_ends(maze.start.cell, maze.goal) == maze


def test_maz_keeps_the_gaps():
    maze = with_gaps(generate(Kind.LOOPS, Size(16, 16), 1), 1)
    assert parse(dump(maze, Format.MAZ)).walls == maze.walls


def test_a_num_that_would_be_read_as_a_matrix_is_not_written():
    with pytest.raises(BadInput, match="cannot hold this maze's gaps"):
        dump(with_gaps(generate(Kind.PERFECT, Size(2, 2), 1), 1), Format.NUM)


def test_a_table_of_walls_with_no_border_is_refused():
    num = "".join(
        f"{x} {y} {int(y == 2)} {int(x == 2)} 0 {int(x == 0)}\n" for x, y in Size(3, 3).cells()
    )
    with pytest.raises(BadInput, match="whole south side of the outer wall is missing"):
        maze_of(num)


def test_a_maze_with_no_walls_at_all_is_read_back():
    walls = Walls(Size(2, 3), Wall.OPEN)
    for side in walls.outer_sides():
        walls.set_physical(side, Wall.OPEN)
    maze = Maze(walls, marked_goal=frozenset({Cell(1, 2)}))
    assert parse(dump(maze, Format.DRAWING)) == maze


def test_a_start_faces_away_from_its_entrance_and_otherwise_north():
    maze = maze_of(SIDEWAYS)
    assert maze.start == ((0, 0), Heading.EAST)
    assert maze.with_ends(Cell(2, 1), ()).start.heading is Heading.SOUTH
    assert maze.with_ends(Cell(1, 0), ()).start.heading is Heading.NORTH


def test_a_gap_at_neither_end_is_kept_with_a_remark():
    maze = maze_of(DRAWING.replace("+---", "+   ", 1))
    assert maze.walls.gaps == [((0, 2), Heading.NORTH)]
    assert "the north wall of (0,2) is a gap" in maze.remarks[0]
    assert not maze_of(SIDEWAYS).remarks


def test_converting_to_a_matrix_says_what_becomes_of_the_gaps(xagu, file, tmp_path):
    said = xagu("maze", "convert", file(SIDEWAYS), tmp_path / "out.csv").err
    assert "free cell in its border" in said
    assert not {(0, 1), (5, 4)} & load(tmp_path / "out.csv").obstacles


def test_check_names_the_entrance_and_the_exit_and_finds_no_problem(xagu, file):
    checked = xagu("maze", "check", file(SIDEWAYS))
    assert checked.status == 0
    assert "west wall of (0,0), so the robot starts facing east" in checked.out
    assert "The exit is in the north wall of (2,1)" in checked.out


@pytest.mark.parametrize("seed", range(4))
def test_a_new_maze_with_gaps_suits_the_robot_that_it_was_made_for(xagu, tmp_path, seed):
    path, robot = tmp_path / "new.txt", ("--robot", "basic")
    xagu("maze", "new", path, "--gaps", "--kind", "loops", "--seed", seed, *robot)
    assert sorted(load(path).named_gaps.values()) == ["entrance", "exit"]
    assert xagu("maze", "check", path, *robot).status == 0


def test_the_sheet_marks_the_gaps_and_lists_a_spare_strip():
    pdf = Sheet("sideways", maze_of(SIDEWAYS), KIT, Paper.A4).pdf()
    plan, cuts = (page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages)
    assert all(words in plan for words in ("entrance", "exit", "facing east"))
    assert f"spare strip of {KIT.maze.cell_mm - KIT.maze.wall_mm:g} mm" in cuts


def test_a_map_with_no_exit_is_drawn_with_no_goal():
    assert "G" not in maze_picture(Maze(Walls(Size(1, 1))), has_goal=False).plain


def test_the_svg_has_no_wall_in_a_gap():
    walls = re.search(r'd="([^"]*)" style="stroke:#222', maze_svg("", maze_of(SIDEWAYS)).decode())
    assert walls[1].count("M") == SIDEWAYS.count("---") + SIDEWAYS.count("|")


@pytest.mark.parametrize(("columns", "lines"), [(80, 40), (30, 12), (20, 12)])
def test_the_terminal_map_shows_a_gap_in_any_side_at_every_scale(columns, lines):
    def drawn(*gaps):
        walls = Walls(Size(8, 8), Wall.OPEN)
        for side in gaps:
            walls.set_physical(side, Wall.OPEN)
        return fitted_map(walls, {}, Cell(-9, -9), columns, lines).plain

    assert drawn() not in map(drawn, Walls(Size(8, 8)).outer_sides())
