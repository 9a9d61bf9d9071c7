"""The robot claims a goal, a proof or "no path" only where that is true."""

import math
from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from samples import BASIC, ELBOW, KIT, UKMARSBOT, cardboard, each_robot, maze_of, misreading
from xagu.device.device import Sent
from xagu.maze.formats import load
from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.model import Maze
from xagu.maze.routes import shortest_route
from xagu.maze.walls import Wall, Walls
from xagu.mission.events import Began, Moved, Phase, Raced
from xagu.mission.mouse import Mouse
from xagu.mission.place_check import PlaceCheck
from xagu.protocol.messages import Leg
from xagu.session.simulation import Sim, Simulation
from xagu_sim.faults import Incident, Mishap
from xagu_trials import mishaps
from xagu_trials.faults import wrong_readings
from xagu_trials.owned import owned
from xagu_trials.runs import looped_maze, trial

ROOM = """
+---+---+---+---+
|               |
+   +   +   +   +
|         G     |
+   +   +   +   +
|               |
+   +   +   +   +
| S |           |
+---+---+---+---+
"""
TWIN_CORRIDORS = """
+---+---+---+
|           |
+   +   +---+
| G |   |   |
+   +   +   +
| S |   |   |
+---+---+---+
"""
CORRIDOR = "+---+\n|   |\n+   +\n| G |\n" + "+   +\n|   |\n" * 5 + "+   +\n| S |\n+---+\n"


@each_robot
@pytest.mark.parametrize("drawing", [ROOM, CORRIDOR], ids=["room", "corridor"])
@pytest.mark.parametrize("lift", ["lift", "lift=1.2"])
def test_a_lift_far_from_any_wall_is_no_arrival(robot, drawing, lift):
    for run in raced_with(robot, drawing, lift):
        assert not run.false_claim
        assert run.result.causes[:1] == ["moved"] or (lift != "lift" and run.arrived)


@pytest.mark.parametrize("drawing", [ROOM, CORRIDOR], ids=["room", "corridor"])
def test_sonars_tell_a_push_into_a_cell_that_looks_the_same(drawing):
    assert not any(run.false_claim for run in raced_with(KIT, drawing, "push"))


@pytest.mark.parametrize("drawing", [ROOM, CORRIDOR], ids=["room", "corridor"])
def test_a_push_as_the_robot_comes_home_is_no_entrance_and_no_other_corner(drawing):
    before_the_race = [-0.1 * tenths for tenths in range(1, 10)]
    assert not any(run.false_claim for run in raced_with(KIT, drawing, "push", before_the_race))


def raced_with(robot, drawing, mishap, shares=(0.2, 0.5, 0.8)):
    maze = maze_of(drawing)
    began_s = []
    tell = Mouse.tell

    def note_race(mouse, event):
        if isinstance(event, Began) and event.phase is Phase.RACE:
            began_s.append(mouse._device.now_s)
        tell(mouse, event)

    with patch.object(Mouse, "tell", note_race):
        healthy = trial(maze, cardboard(robot))
    assert healthy.clean
    for share in shares:
        at_s = began_s[0] + share * healthy.result.race_s
        yield trial(maze, cardboard(robot, faults=(f"{mishap}@{at_s:.2f}",)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2 * 3 * len(mishaps.MISHAPS))[::2])
def test_a_sample_of_the_mishap_benchmark(seed):
    verdict = mishaps.suffer(seed)
    assert verdict.ending != "false claim"
    assert bool(verdict.result.causes) == bool(verdict.result.fault)


@pytest.mark.parametrize("seed", range(9))
def test_a_wall_across_the_way_that_it_came_gets_a_new_plan(seed):
    verdict = mishaps.suffer(seed, mishaps.wall_added)
    assert verdict.ending == "arrived"


@pytest.mark.slow
@pytest.mark.parametrize("planner", ["backtrack", "flood"])
def test_false_walls_give_no_false_proof_and_no_false_dead_end(planner):
    for seed in range(100):
        maze = looped_maze(5, seed)
        simulation = Simulation(KIT, seed=seed, faults=("false-walls=0.02",))
        result = trial(maze, simulation, planner=planner).result
        assert result.outcome != "no_path"
        seen, true = (shortest_route(w, maze.start, maze.goal) for w in (result.known, maze.walls))
        assert not result.proven or len(seen) == len(true)


@pytest.mark.parametrize("robot", [KIT, UKMARSBOT, BASIC], ids=lambda robot: robot.name)
def test_no_path_is_still_said_where_there_is_none(robot):
    maze = load("tabletop")
    for way in Heading:
        for cell in maze.goal:
            maze.walls[cell, way] = Wall.CLOSED
    simulation = Simulation(robot, Sim.PHYSICS) if robot is BASIC else cardboard(robot)
    assert trial(maze, simulation, planner="flood").result.outcome == "no_path"


def test_no_path_is_not_said_of_a_maze_that_is_larger_than_it_was_told():
    # The goal can be reached only through the third column.
    true = maze_of("+---+---+---+\n|   | G     |\n+   +---+   +\n| S         |\n+---+---+---+\n")
    told = maze_of("+---+---+\n|     G |\n+   +   +\n| S     |\n+---+---+\n")
    result = trial(true, Simulation(KIT), planner="flood", course=told.course).result
    assert (result.outcome, result.causes[0]) == ("fault", "maze_size")


@pytest.mark.slow
def test_pushed_on_known_ground_it_finds_itself_and_goes_on():
    verdicts = [mishaps.suffer(seed, mishaps.push) for seed in range(0, 90, 3)]
    assert any(verdict.found_itself for verdict in verdicts)
    assert not any(verdict.ending == "false claim" for verdict in verdicts)


def test_a_wrong_start_is_told_by_the_drawing():
    told = maze_of("+---+---+---+\n|     G     |\n+   +   +   +\n| S |   |   |\n+---+---+---+\n")
    true = replace(told, start=Pose(Cell(1, 0), Heading.NORTH))
    result = trial(true, Simulation(KIT), course=told.course, drawn=told.walls).result
    assert (result.outcome, result.causes[0]) == ("fault", "start")
    assert "(1,0)" in result.fault
    assert all(result.known[side] is Wall.UNKNOWN for side in result.known.inner_sides())


@pytest.mark.parametrize("seed", [1765, 1787, 1831, 2033])
def test_a_robot_that_reads_no_walls_on_its_lines_still_notices_its_misreadings(seed):
    assert wrong_readings(seed) in ("arrived, with a true proof", "arrived, with no proof")


def on_event(act):
    return [lambda port: nullcontext(lambda seconds, event: act(port, event))]


@pytest.mark.parametrize(
    "name",
    [
        "ukmarsbot",
        *(pytest.param(n, marks=pytest.mark.slow) for n in ("robot-16", "elegoo-v4", "basic")),
    ],
)
@pytest.mark.parametrize("moment", ["in the race", "after the race", "in the last move"])
def test_a_robot_in_the_air_does_not_arrive_in_an_open_goal(name, moment):
    maze, simulation = maze_of(ROOM), Simulation(owned(name), Sim.PHYSICS)
    times = {}

    def note(port, event):
        if isinstance(event, Raced):
            times["after the race"] = port.now()
        elif isinstance(event, Sent) and isinstance(leg := event.command, Leg):
            if leg.cells and "after the race" not in times:
                times["in the race"] = port.now()
            if leg.cells or leg.turn:
                times["in the last move"] = port.now()

    assert trial(maze, simulation, drawn=maze.walls, watchers=on_event(note)).clean
    lifted = replace(simulation, faults=(f"lift@{times[moment]:.2f}",))
    assert trial(maze, lifted, drawn=maze.walls).result.outcome == "fault"


def test_with_no_wall_in_range_of_the_goal_it_says_that_it_cannot_confirm_its_place():
    floor = Maze(Walls(Size(27, 27), Wall.OPEN))
    result = trial(floor, Simulation(KIT), drawn=floor.walls).result
    assert result.outcome == "fault"
    assert "cannot confirm its place: no wall is in range" in result.fault


def test_a_far_wall_confirms_the_goal_whatever_the_front_sensor_is_called(monkeypatch):
    def renamed(sensors):
        return {name.replace("front", "nose"): value for name, value in sensors.items()}

    ranges_mm = Mouse.ranges_mm
    monkeypatch.setattr(Mouse, "ranges_mm", lambda mouse: renamed(ranges_mm(mouse)))
    profile = SimpleNamespace(
        ranger=KIT.ranger, odometer=KIT.odometer, maze=KIT.maze, sensors=renamed(KIT.sensors)
    )
    monkeypatch.setattr("xagu.mission.run.PlaceCheck", lambda m, _, *r: PlaceCheck(m, profile, *r))
    events = []
    watchers = on_event(lambda port, event: events.append(event))
    assert trial(maze_of(ROOM), Simulation(KIT), watchers=watchers).clean
    assert Began(Phase.CHECK) not in events  # the robot needed no trip to a wall


@pytest.mark.slow
def test_a_robot_that_comes_home_to_the_floor_outside_its_entrance_claims_no_goal():
    # `basic` is pushed back by a cell as it sets off, and has no file.
    verdict = mishaps.suffer(50549)
    assert (verdict.mishap, verdict.happened, verdict.false_claim) == ("push", True, False)


def test_joints_that_answer_by_turns_do_not_send_the_robot_home(monkeypatch):
    """On its way in, the robot hears one joint, and on its way back from a wall another."""
    monkeypatch.setattr(PlaceCheck, "_range", lambda check, way: 1.0 if returns else 0.5)
    finds_wall, returns = PlaceCheck._finds_wall, []
    monkeypatch.setattr(PlaceCheck, "_finds_wall", lambda *a: returns.append(a) or finds_wall(*a))
    cells = []
    watchers = on_event(lambda port, event: returns and cells.append(port.board.true_cell))
    assert trial(maze := maze_of(ROOM), Simulation(KIT), watchers=watchers).clean
    assert maze.start.cell not in cells


@each_robot
def test_a_push_into_a_cell_that_looks_the_same_is_found_by_a_trip_to_a_wall(robot):
    maze = maze_of(CORRIDOR)

    def push(port, event):
        if isinstance(event, Raced) and not pushes:
            pushes.append(port.board.true_cell)
            port.cause(Incident(0, Mishap.PUSH))

    pushes = []
    run = trial(maze, Simulation(robot), watchers=on_event(push))
    assert set(pushes) == maze.goal
    assert not run.false_claim


@pytest.mark.parametrize("drawn", [True, False], ids=["with its file", "with only its size"])
def test_a_wrong_start_from_which_all_looks_right_is_found_by_more_walls(drawn):
    told = maze_of(TWIN_CORRIDORS)
    true = replace(told, start=Pose(Cell(1, 0), Heading.NORTH))
    options = {"course": told.course, "drawn": told.walls if drawn else None}
    assert trial(true, Simulation(KIT), **options).result.outcome == "fault"
    assert trial(told, Simulation(KIT), **options).clean


def test_a_wall_that_shows_only_from_one_spot_is_visited_again_before_it_says_no_path():
    def first_visit(port, event):
        visits.extend([event.pose.cell] if isinstance(event, Moved) else [])

    visits = []
    with misreading(Cell(0, 1), Heading.EAST, when=lambda w: (0, 0) not in visits):
        assert trial(maze_of(ELBOW), Simulation(KIT), watchers=on_event(first_visit)).clean


@pytest.mark.parametrize("side", [6, pytest.param(16, marks=pytest.mark.slow)])
@pytest.mark.parametrize("drawn", [True, False], ids=["with its file", "with only its size"])
def test_no_proof_rests_on_one_wrong_reading(side, drawn):
    maze = looped_maze(side, 3)
    route = shortest_route(maze.walls, maze.start, maze.goal)
    proofs = 0
    for a, b in list(pairwise(route))[1 :: side // 3]:
        with misreading(a, a.heading_to(b), times=1):
            told = maze.walls if drawn else None
            result = trial(maze, Simulation(UKMARSBOT), planner="flood", drawn=told).result
        proofs += result.proven
        claimed = shortest_route(result.known, maze.start, maze.goal)
        assert not result.proven or len(claimed) == len(route)
    assert proofs


def test_a_robot_that_cannot_turn_from_its_back_wall_does_not_say_no_path():
    def spoil(port, event):
        if event == Began(Phase.EXPLORE):
            world = port.board.world
            world.put(world.place, world.heading_rad + math.pi)
            for _ in range(2):
                port.cause(Incident(0, Mishap.LOW_BATTERY))

    run = trial(maze_of(ELBOW), Simulation(BASIC, Sim.PHYSICS), watchers=on_event(spoil))
    assert run.result.outcome == "fault"


def test_an_outer_wall_is_faced_before_it_counts_toward_no_path():
    maze = maze_of("+---+---+\n|     G |\n+---+   +\n| S     |\n+---+---+\n")
    told = maze.course._replace(size=Size(1, 2), goal=frozenset({Cell(0, 1)}))
    with misreading(Cell(0, 0), Heading.EAST, when=lambda w: w.pose.heading != Heading.EAST):
        result = trial(maze, Simulation(KIT), course=told).result
    assert result.outcome == "fault"
