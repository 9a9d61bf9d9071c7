"""The handmade world, gaps in the outer wall, and what is outside them."""

import cmath
import math
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from samples import BASIC, KIT, UKMARSBOT
from worlds import NORTH, centred, power, world_of
from xagu.maze.generate import with_gaps
from xagu.maze.geometry import Cell, Heading, Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.robot.loading import load_profile
from xagu.session.simulation import Sim, WorldName
from xagu.session.target import Target
from xagu_sim.world.arena import leg, panel
from xagu_sim.world.errors import HANDMADE, Range, exactly
from xagu_sim.world.world import World
from xagu_trials.runs import looped_maze

CAR = load_profile("elegoo-v3")
ENTRANCE, EXIT = (Cell(0, 0), Heading.SOUTH), (Cell(0, 1), Heading.NORTH)


def passage(*gaps):
    walls = Walls(Size(1, 2), Wall.OPEN)
    for gap in gaps:
        walls.set_physical(gap, Wall.OPEN)
    return Maze(walls)


def handmade(robot, seed, side=4):
    return World(with_gaps(looped_maze(side, seed), seed), robot, HANDMADE, seed)


def boxes(world):
    return world.arena.boxes[: world.arena.box_count]


def outline(box):
    half = complex(box.half_length_mm, box.half_width_mm)
    corners = half, -half.conjugate(), -half, half.conjugate(), half
    return [complex(box.centre) + corner * complex(box.along) for corner in corners]


def crossing_mm(origin, way, start, end):
    """The range along a ray to a line between two points."""
    a, b = (start - origin) / way, (end - origin) / way
    if a.imag * b.imag >= 0:
        return math.inf
    mm = a.real + (b.real - a.real) * a.imag / (a.imag - b.imag)
    return mm if mm >= 0 else math.inf


def range_by_every_box(world, origin, way):
    sides = (side for box in boxes(world) for side in pairwise(outline(box)))
    return min(crossing_mm(origin, way, *side) for side in sides)


def heard_mm(world):
    world.run(0.3)
    front = list(world.build.sensors).index("front")
    return world.ping(front) * world.physics.acoustics.sound_mm_s / 2


@pytest.mark.parametrize("robot", [KIT, CAR, UKMARSBOT], ids=lambda robot: robot.name)
def test_handmade_cells_rows_and_walls_fill_their_ranges(robot):
    scales, widths, thicknesses, slants = [], [], [], []
    for seed in range(60):
        arena = (world := handmade(robot, seed)).arena
        scales.append(arena.cell_mm / robot.maze.cell_mm)
        for lines in (arena.columns, arena.rows):
            widths += [(b - a) / arena.cell_mm for a, b in pairwise(lines.mm[: lines.count])]
        for box in boxes(world)[: arena.box_count - arena.furniture_count]:
            thicknesses.append(2 * box.half_width_mm)
            slants.append(math.degrees(cmath.phase(complex(box.along) ** 4)) / 4)
    least = 1 if robot is UKMARSBOT else 0.95  # its own cell has no room to spare
    for drawn, low, high in (
        (scales, least, 1.25),
        (widths, 0.95, 1.05),
        (thicknesses, 3, 15),
        (slants, -4, 4),
    ):
        assert low <= min(drawn) < low + (high - low) / 10
        assert high >= max(drawn) > high - (high - low) / 10


def test_a_profile_that_has_measured_a_handmade_cell_meets_it_again():
    target = Target(sim=Sim.PHYSICS, world=WorldName.HANDMADE, built_as="kit")
    cell_mm = target.open(KIT, passage()).board.world.arena.cell_mm
    measured = KIT.changed({"maze.cell_mm": cell_mm})
    assert target.open(measured, passage()).board.world.arena.cell_mm == cell_mm


@pytest.mark.parametrize("joint_mm", [-20, 20])
def test_walls_in_line_leave_a_gap_or_overlap_at_their_joint(joint_mm):
    world = world_of(KIT, passage(), joint_mm=exactly(joint_mm))
    through = [y for y in range(200, 300) if world.range_mm(complex(125, y + 0.5), 1, 200) == 200]
    assert len(through) == pytest.approx(max(0, -joint_mm), abs=1)


def test_rays_meet_the_nearest_box_from_anywhere_on_an_uneven_grid_or_outside_it():
    random = Random(0)
    errors = replace(HANDMADE, row_width=Range(0.6, 1.4))
    for seed in range(6):
        world = World(with_gaps(looped_maze(6, seed), seed), KIT, errors, seed)
        for _ in range(60):
            cell = Cell(random.randint(-4, 9), random.randint(-4, 9))
            origin, way = world.arena.centre_of(cell), cmath.rect(1, random.uniform(0, math.tau))
            assert world.arena.cell_at(origin) == cell
            true_mm = min(5000, range_by_every_box(world, origin, way))
            assert world.range_mm(origin, way, 5000) == pytest.approx(true_mm)


@pytest.mark.parametrize("robot", [KIT, BASIC, CAR, UKMARSBOT], ids=lambda robot: robot.name)
def test_a_robot_is_put_down_in_its_start_cell_and_never_through_a_thin_wall(robot):
    errors, spare_mm = replace(HANDMADE, wall_mm=exactly(3)), []
    for seed in range(25):
        world = World(looped_maze(2, seed), robot, errors, seed)
        assert world.true_cell == (0, 0)
        facing = cmath.rect(1, world.heading_rad)
        corners = [complex(*corner) * facing for corner in robot.body.outline]
        spare_mm.append(min(world.range_mm(world.place, c / abs(c), 999) - abs(c) for c in corners))
    assert -0.1 < min(spare_mm) < 1
    assert max(spare_mm) > 10


def test_outside_an_exit_is_a_leg_a_rooms_wall_or_nothing_and_never_in_the_maze():
    kinds = set()
    for seed in range(60):
        arena = (world := handmade(KIT, seed)).arena
        (gap,) = set(world.maze.walls.gaps) - {(world.maze.start.cell, Heading.SOUTH)}
        if not arena.furniture_count:
            kinds.add("nothing")
            continue
        box = boxes(world)[-1]
        kinds.add("wall" if box.half_length_mm > 1000 else "round" if box.round else "square")
        assert 500 <= abs(complex(box.centre) - arena.middle_of(gap)) <= 3000
        for step in range(-50, 51):
            point = complex(box.centre) + complex(box.along) * box.half_length_mm * step / 50
            assert not world.maze.size.holds(arena.cell_at(point))
    assert kinds == {"nothing", "wall", "round", "square"}


@pytest.mark.parametrize(
    "furniture", [panel(-900 + 2010j, 900 + 2010j), leg(125 + 2025j, 50)], ids=["wall", "leg"]
)
def test_a_sonar_hears_furniture_through_an_exit_and_from_outside(furniture):
    world = centred(world_of(KIT, passage(EXIT)), (0, 2))
    assert heard_mm(world) > 4000
    world.furnish(furniture)
    for row in (2, 5):
        lens_mm = centred(world, (0, row)).place.imag + KIT.sensors["front"].forward_mm
        assert heard_mm(world) == pytest.approx(2000 - lens_mm, abs=4)


def test_from_far_outside_a_sonar_hears_the_maze():
    world = centred(world_of(KIT, passage()), (0, 8), -NORTH)
    lens_mm = world.place.imag - KIT.sensors["front"].forward_mm
    assert heard_mm(world) == pytest.approx(lens_mm - 506, abs=4)


def test_a_robot_drives_out_of_an_exit_and_is_stopped_by_furniture():
    world = world_of(KIT, passage(EXIT))
    world.furnish(panel(-900 + 1210j, 900 + 1210j))
    power(world, 0.7, 0.7).run(6)
    assert (world.true_cell, world.contacts) == ((0, 4), 1)
    stopped_cells = (1200 - KIT.body.nose_mm - 500) / 250
    assert world.physics.strayed_cells == pytest.approx(stopped_cells, abs=0.01)


def test_closing_and_reopening_the_entrance_leaves_the_rest_where_it_stood():
    for seed in range(6):
        world = World(passage(ENTRANCE, EXIT), KIT, HANDMADE, seed)
        centre, before = world.arena.centre_of(Cell(0, 0)), [outline(box) for box in boxes(world)]
        world.rebuild(passage(EXIT))
        assert world.range_mm(centre, -1j, 200) < 200
        world.rebuild(passage(ENTRANCE, EXIT))
        assert world.range_mm(centre, -1j, 200) == 200
        assert [outline(box) for box in boxes(world)] == before
