"""After a fault: the cause, what showed it, and the cure."""

import json
from contextlib import contextmanager, nullcontext
from unittest.mock import patch

import pytest

from samples import BASIC, KIT, UKMARSBOT, cardboard, misreading
from worlds import centred
from xagu.bringup.check_step import NO_OPERATOR
from xagu.bringup.wiring_check import check
from xagu.errors import Cause, RobotLost
from xagu.maze.formats import Format, dump, load
from xagu.maze.geometry import Cell, Heading, Pose, Size
from xagu.maze.model import Maze
from xagu.maze.walls import Wall, Walls
from xagu.mission.config import MissionConfig
from xagu.mission.diagnosis import VERDICTS, diagnose
from xagu.mission.diagnosis.evidence import Evidence
from xagu.mission.events import Began, Moved, Phase
from xagu.mission.map import Map
from xagu.planning import PLANNERS
from xagu.robot.loading import load_profile
from xagu.session.mocked import mocked
from xagu.session.simulation import Sim, Simulation
from xagu.views.results import unexpected_events
from xagu_sim.faults import Incident, Mishap
from xagu_sim.miswiring import miswired
from xagu_trials import mishaps
from xagu_trials.owned import owned
from xagu_trials.runs import connected, looped_maze, trial
from xagu_trials.wire import corridor

TABLETOP, CORRIDOR = load("tabletop"), corridor(4)


@pytest.fixture
def run_on(xagu):
    """On a port, as a robot would be: the host has only what it is told."""

    def run(simulation, maze, *arguments):
        with mocked(simulation, maze, KIT) as port:
            return xagu("run", *arguments, "--port", port, "--robot", "kit", "--json")

    return run


@pytest.mark.slow
def test_the_first_cause_is_mostly_the_true_one():
    seeds = range(42)  # each robot meets each mishap about once; the benchmark has the full sample
    faults = [v for seed in seeds if (v := mishaps.suffer(seed)).result.fault]
    right = [verdict.cause for verdict in faults if verdict.result.causes[0] is verdict.cause]
    assert len(right) >= 0.8 * len(faults)
    assert len(set(right)) >= 7


def lost_with(robot, spoil, build=None):
    """Return the message and first cause for a robot that is lost in a spoiled world."""
    maze = corridor(3)
    simulation = Simulation(build or robot, Sim.PHYSICS, robot.baud, flashed_as=robot)
    port = simulation.open(maze)
    with connected(port, robot, simulation) as device:
        config = MissionConfig(maze.course, PLANNERS["flood"], Walls(maze.size))
        evidence = Evidence(config, robot, Map(config.known), [])
        evidence.note(0, Moved(Pose(Cell(0, 1), Heading.NORTH)))  # so it has driven well before
        evidence.note(1, Began(Phase.EXPLORE))
        world = port.board.world
        centred(world)
        spoil(world)
        place = world.place
        fault, causes = diagnose(RobotLost("the robot is lost"), evidence, device)
        assert abs(world.place - place) < robot.maze.cell_mm / 2
        assert not port.board.motors_on
    return str(fault), causes[0]


def befall(*mishaps_and_parts):
    def spoil(world):
        for mishap, part in mishaps_and_parts:
            world.suffer(Incident(0, mishap, part))

    return spoil


CARS = [load_profile(name) for name in ("elegoo-v3", "elegoo-v4", "keyestudio-4wd")]
V3, V4, KEYESTUDIO = CARS


@pytest.mark.parametrize("robot", [*CARS, BASIC, owned("robot-05")], ids=lambda robot: robot.name)
@pytest.mark.parametrize(("part", "side"), [(0, "left"), (1, "right")])
def test_a_motion_test_names_the_side_that_is_jammed(robot, part, side):
    words, cause = lost_with(robot, befall((Mishap.STALL, part)))
    assert (cause, f"its {side} did not" in words) == (Cause.BLOCKED, True)


@pytest.mark.parametrize("robot", [V3, KEYESTUDIO], ids=lambda robot: robot.name)
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (befall((Mishap.LOW_BATTERY, 0)), Cause.BATTERY),
        (befall((Mishap.STALL, 0), (Mishap.STALL, 1)), Cause.BLOCKED),
        (lambda world: setattr(world.physics.chassis, "grip", 5), Cause.FLOOR),
        (befall(), Cause.MOVED),
    ],
    ids=["flat", "held", "grippy", "sound"],
)
def test_a_motion_test_tells_apart_the_reasons_why_a_car_stops(robot, spoil, cause):
    assert lost_with(robot, spoil)[1] is cause


@pytest.mark.parametrize("robot", [BASIC, owned("robot-05")], ids=lambda robot: robot.name)
@pytest.mark.parametrize(("part", "side"), [(0, "left"), (1, "right")])
def test_a_motion_test_finds_a_jam_in_a_robot_that_has_run_into_a_wall(robot, part, side):
    def crash(world):
        room_mm = world.range_mm(world.place, 1, robot.maze.cell_mm) - robot.body.sweep_mm
        world.put(world.place + room_mm, 0.3)
        befall((Mishap.STALL, part))(world)

    assert f"its {side} did not" in lost_with(robot, crash)[0]


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_motion_test_finds_a_reversed_motor(side):
    words, cause = lost_with(V3, befall(), miswired(V3, f"reversed-{side}-motor"))
    assert (cause, "one motor is reversed" in words) == (Cause.WIRING, True)


def test_a_motion_test_finds_a_gyro_that_feels_no_turn():
    words, cause = lost_with(V4, lambda world: setattr(world.physics.gyro, "gain", 0))
    assert (cause, "its gyro felt no turn" in words) == (Cause.WIRING, True)


@pytest.mark.slow
@pytest.mark.parametrize("robot", [V3, owned("kit-one-sonar")], ids=lambda robot: robot.name)
def test_a_robot_with_one_sonar_that_is_lifted_in_mid_run_says_so(robot):
    simulation = Simulation(robot, Sim.PHYSICS, robot.baud)

    @contextmanager
    def lift_past_the_start(port):
        yield lambda _, event: isinstance(event, Moved) and port.cause(Incident(0, Mishap.LIFT))

    result = trial(looped_maze(4, 1), simulation, watchers=[lift_past_the_start]).result
    assert result.causes[0] is Cause.MOVED


def test_a_robot_that_reads_openings_in_the_outer_wall_as_it_races_checks_its_place():
    def phases(openings):
        seen, spent, record = [], [], Map.record

        def spoiled(maze_map, side, wall, **how):
            is_spoiled = Phase.RACE in seen and side in openings and side not in spent
            spent.extend([side] * is_spoiled)
            record(maze_map, side, Wall.OPEN if is_spoiled else wall, **how)

        def watcher(_):
            return nullcontext(
                lambda _, event: isinstance(event, Began) and seen.append(event.phase)
            )

        with patch.object(Map, "record", spoiled):
            assert trial(corridor(16), Simulation(KIT), watchers=[watcher]).arrived
        return seen

    assert Phase.CHECK not in phases({(Cell(0, 1), Heading.WEST)})
    assert Phase.CHECK in phases({(Cell(0, 1), Heading.WEST), (Cell(0, 8), Heading.WEST)})


def test_every_cause_that_is_weighed_has_a_cure():
    told_by_the_fault = {Cause.LINK, Cause.SKETCH, Cause.STOPPED, Cause.MISREADING, Cause.OTHER}
    assert set(VERDICTS) == set(Cause) - told_by_the_fault


def test_differences_from_the_users_file_are_said(run_on, file):
    built = load("tabletop")
    built.walls[Cell(0, 0), Heading.EAST] = Wall.OPEN
    done = run_on(cardboard(KIT), built, file(dump(TABLETOP, Format.DRAWING)))
    assert (done.status, done.json["causes"]) == (0, [])
    assert done.json["differences"] == [[0, 0, "east"]]
    assert "the east wall of (0,0) is missing" in done.err


def test_a_wall_that_was_misread_in_a_first_run_is_not_blamed_on_an_old_map():
    with misreading(Cell(0, 1), Heading.NORTH, times=2):
        result = trial(CORRIDOR, Simulation(KIT)).result
    assert list(unexpected_events(result)) == [
        "The robot corrected its map after a second look: the north wall of (0,1) is not there."
    ]


def test_a_wall_of_an_earlier_runs_map_that_has_gone_is_named():
    known = CORRIDOR.walls.copy()
    known[Cell(0, 1), Heading.NORTH] = Wall.CLOSED
    assert list(unexpected_events(trial(CORRIDOR, Simulation(KIT), known=known).result)) == [
        "The maze differs from its old map: the north wall of (0,1) is missing."
    ]


def test_the_journal_keeps_the_boards_beliefs_and_the_causes(xagu, tmp_path):
    path = tmp_path / "run.jsonl"
    done = xagu("run", "tabletop", "--sim", "physics", "--fault", "lift@4", "--journal", path)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    beliefs = [line["report"] for line in lines if line.get("report", {}).get("type") == "Belief"]
    assert beliefs[-1]["fixes"] > 0
    assert beliefs[-1]["blind_ticks"] > beliefs[0]["blind_ticks"]
    assert (done.status, lines[-1]["causes"]) == (3, ["moved"])


@pytest.mark.parametrize("robot", [KIT, UKMARSBOT, BASIC], ids=lambda robot: robot.name)
def test_check_does_not_blame_a_robot_that_nobody_touched(robot):
    class Absent:
        def __getattr__(self, name):
            return lambda *arguments: None

    simulation = cardboard(robot)
    with connected(simulation.open(TABLETOP), robot, simulation) as device:
        verdicts = list(check(device, Absent()))
    assert not any(verdict.passed is False for verdict in verdicts)
    assert any(NO_OPERATOR in verdict.words for verdict in verdicts)


def test_an_infrared_robot_in_larger_cells_names_the_cell_size_even_with_no_wall_at_its_start():
    maze = Maze(Walls(Size(3, 6), Wall.OPEN), Pose(Cell(1, 0), Heading.NORTH))
    larger = UKMARSBOT.changed({"maze.cell_mm": 220})
    result = trial(maze.with_ends(None, {Cell(2, 5)}), cardboard(larger), UKMARSBOT).result
    assert "180 mm" in result.fault
