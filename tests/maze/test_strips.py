import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from samples import DRAWING, wall_mazes
from xagu.maze.geometry import Cell, Heading
from xagu.maze.strips import LONGEST_MM, cut_list
from xagu.maze.walls import Wall


@given(wall_mazes(), st.sampled_from([180, 250, 400]), st.sampled_from([4, 12]))
def test_the_strips_add_up_to_exactly_the_walls(maze, cell_mm, wall_mm):
    width, height = maze.size
    walls = [(Cell(x, y), Heading.EAST) for x in range(width) for y in (0, height)]
    walls += [(Cell(x, y), Heading.NORTH) for x in (0, width) for y in range(height)]
    for cell, heading in maze.walls.inner_sides():
        if maze.walls[cell, heading] is Wall.CLOSED:
            walls.append((cell.step(heading), Heading(1 - heading)))
    strips = cut_list(maze, cell_mm, wall_mm)
    covered = [(s.corner.step(s.way, n), s.way) for s in strips for n in range(s.cells)]
    assert sorted(covered) == sorted(walls)
    # Each corner that a wall touches is filled once.
    corners = {corner.step(way, n) for corner, way in walls for n in (0, 1)}
    assert (
        sum(s.length_mm for s in strips)
        == len(walls) * (cell_mm - wall_mm) + len(corners) * wall_mm
    )
    assert max(s.length_mm for s in strips) <= LONGEST_MM


@pytest.mark.parametrize(("paper", "width_pt"), [("a4", 595), ("Letter", 612)])
def test_the_sheet_has_the_measurements_and_keeps_a_name_as_text(
    xagu, file, tmp_path, paper, width_pt
):
    maze = file(DRAWING, "<b>(a) & b.txt")
    assert xagu("maze", "sheet", maze, tmp_path / "sheet.pdf", "--paper", paper).status == 0
    plan, cuts = PdfReader(tmp_path / "sheet.pdf").pages
    assert round(plan.mediabox.width) == width_pt
    assert all(words in plan.extract_text() for words in ("<b>(a) & b", "1012 x 762 mm"))
    assert "square metres" in cuts.extract_text()
