"""Racing lines, and races that get faster."""

from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from samples import BASIC, KIT, SIMS, UKMARSBOT, cardboard, maze_of
from xagu.device.device import Heard, Sent
from xagu.device.trajectory import trajectory_for
from xagu.localisation.recovery import recover_to_centre
from xagu.maze.formats import Format, dump
from xagu.maze.generate import Kind, generate
from xagu.maze.geometry import Cell, Heading, Size
from xagu.maze.walls import Wall, describe
from xagu.mission.config import MissionConfig
from xagu.mission.events import Began, Moved, Phase
from xagu.mission.journal import read_journal
from xagu.mission.racing import Races, next_speed, trimmed_clearance_mm
from xagu.mission.result import Race
from xagu.planning import PLANNERS
from xagu.protocol.messages import Belief, Limits, Segment
from xagu.protocol.records import pack
from xagu.session.running import run_mission
from xagu.session.simulation import Sim, Simulation, WorldName
from xagu.views.report.digest import digest
from xagu_sim.faults import Incident, Mishap
from xagu_sim.world.errors import NOMINAL, exactly
from xagu_trials.runs import connected, looped_maze, trial

# A straight, a U-turn, a diagonal and a wide turn; and a longer way round by the east.
COURSE = maze_of("""
+---+---+---+---+---+---+
|       |   |         G |
+   +   +---+   +---+   +
|   |   |       |   |   |
+   +   +   +---+---+   +
|   |       |   |   |   |
+   +   +---+---+---+   +
|   |                   |
+   +---+---+---+---+---+
| S |   |   |   |   |   |
+---+---+---+---+---+---+
""")


def race(simulation, races=1, maze=COURSE, listener=lambda port, event: None):
    """Over a map that is known."""
    port = simulation.open(maze)
    config = MissionConfig(
        COURSE.course, PLANNERS["flood"], COURSE.walls.copy(), False, races=races
    )
    watcher = nullcontext(lambda seconds, event: listener(port, event))
    connection = connected(port, simulation.build, simulation)
    return run_mission(connection, config, [lambda port: watcher]).result, port.board


@pytest.mark.parametrize("sim", SIMS)
def test_a_line_is_raced_cleanly_and_to_its_estimate(sim):
    result, board = race(cardboard(UKMARSBOT, sim=sim))
    assert (result.outcome, board.true_cell, board.contacts) == ("arrived", (5, 4), 0)
    assert Cell(3, 3) in result.route
    assert result.race_s == pytest.approx(result.race_estimate_s, rel=0.04)
    assert result.race_s / (len(result.route) - 1) < 0.27


def test_a_race_at_9600_baud_is_as_quick():
    slow, quick = (race(Simulation(UKMARSBOT, Sim.PHYSICS, b, 30), 4)[0] for b in (9600, 115200))
    assert slow.race_s == pytest.approx(quick.race_s, rel=0.05)


@pytest.mark.parametrize("robot", [KIT, UKMARSBOT], ids=lambda robot: robot.name)
def test_each_race_is_faster(robot):
    result, board = race(Simulation(robot, Sim.PHYSICS), races=3)
    times = [race.seconds for race in result.races]
    assert (times, board.contacts) == (sorted(times, reverse=True), 0)
    assert result.race_s == times[2] < 0.92 * times[0]


@pytest.mark.parametrize("creep", [0.005, 0.08], ids=["tyres that give no warning", "soft tyres"])
@pytest.mark.parametrize("grip", [0.6, 0.8, 1.2])
def test_it_measures_the_floor_and_never_slides_into_a_wall(grip, creep):
    errors = replace(NOMINAL, tyre_grip=exactly(grip), tyre_creep=exactly(creep))
    result, board = race(Simulation(UKMARSBOT, Sim.PHYSICS, errors=errors), races=6)
    assert result.grip_mm_s2 == pytest.approx(grip * 6000, rel=0.13)
    assert (result.outcome, board.contacts) == ("arrived", 0)
    assert result.races[-1].speed == result.races[-2].speed or grip > 1


def test_from_an_entrance_it_measures_the_floor_at_a_wall_further_in():
    maze = replace(COURSE, walls=COURSE.walls.copy())
    maze.walls.set_physical((maze.start.cell, Heading.SOUTH), Wall.OPEN)
    errors = replace(NOMINAL, tyre_grip=exactly(0.8))
    run = trial(maze, Simulation(UKMARSBOT, Sim.PHYSICS, errors=errors), races=2)
    assert run.result.grip_mm_s2 == pytest.approx(0.8 * 6000, rel=0.13)
    assert (run.clean, run.port.board.strayed_cells) == (True, 0)


@pytest.mark.parametrize(
    ("last", "speed", "reason"),
    [
        (Race(1, 9, 9, stray_mm=3), 1.1, None),
        (Race(1, 9, 9, stray_mm=7), 1.05, None),
        (Race(1.15, 9, 9, stray_mm=3), 1.2, "no grip to spare"),
        (Race(1.1, 9, 9, stray_mm=10), 1.1, "10 mm off its line"),
        (Race(1.1, 9, 9, stray_mm=15), 1.06, "15 mm off its line"),
        (Race(1.1, 9, 9, lag_mm=5), 1.1, "motors"),
        (Race(1.1, 9, 9, disturbed=True), 1.06, "disturbed"),
        (Race(1.1, 9, None), 1.06, "disturbed"),
    ],
)
def test_the_next_speed_follows_from_the_last_race(last, speed, reason):
    chosen, why = next_speed(UKMARSBOT, [last], highest=1.2)
    assert chosen == pytest.approx(speed)
    assert (why is None) if reason is None else (reason in why)


@pytest.mark.parametrize(
    ("races", "speed", "clearance_mm"),
    [
        ([Race(1.2, 9, 9, stray_mm=2)], 1.2, 16.2),
        ([Race(1.1, 9, 9, stray_mm=7), Race(1.17, 9, 9, stray_mm=4)], 1.2, 20),
        ([Race(1.2, 9, 9, stray_mm=8)], 1.2, None),
        ([Race(1.1, 9, 9, stray_mm=2)], 1.2, None),
        ([Race(1.2, 9, 9, disturbed=True), Race(1.16, 9, 9, stray_mm=2)], 1.16, None),
        ([], 1, None),
    ],
    ids=["precise", "its worst race", "strays", "an untried speed", "disturbed", "the first"],
)
def test_the_clearance_follows_from_the_tracking_error(races, speed, clearance_mm):
    assert trimmed_clearance_mm(UKMARSBOT, races, speed) == pytest.approx(clearance_mm)


def test_at_its_highest_speed_a_precise_robot_gains_by_a_closer_line():
    result, board = race(Simulation(UKMARSBOT, Sim.PHYSICS), races=4)
    third, fourth = result.races[2:]
    assert board.contacts == 0
    assert fourth.seconds * fourth.speed < 0.98 * third.seconds * third.speed


def search_speeds(monkeypatch, grip=1.0, strays_from_cell=None):
    """Search a contest maze. Return the run, and each speed of its arcs over the profile's."""
    speeds, phases, cells = [], [], []

    def listen(seconds, event):
        if isinstance(event, Began):
            phases.append(event.phase)
        elif isinstance(event, Moved):
            cells.append(event.pose.cell)
        elif isinstance(event, Heard) and isinstance(event.report, Belief):
            if strays_from_cell is not None and len(set(cells)) >= strays_from_cell:
                object.__setattr__(event.report, "stray_mm", 10)
        elif (
            isinstance(event, Sent)
            and isinstance(event.command, Limits)
            and Phase.EXPLORE in phases
        ):
            speeds.append(round(event.command.arc_mm_s / UKMARSBOT.arc_mm_s, 2))

    monkeypatch.setattr(Races, "are_over", True)
    errors = replace(NOMINAL, tyre_grip=exactly(grip))
    simulation = Simulation(UKMARSBOT, Sim.PHYSICS, latency_ms=30, errors=errors)
    maze, watchers = generate(Kind.CONTEST, Size(16, 16), 1), [lambda port: nullcontext(listen)]
    run = trial(maze, simulation, planner="flood", watchers=watchers, drawn=maze.walls, races=2)
    assert (run.result.outcome, run.port.board.contacts) == ("arrived", 0)
    return run.result, speeds


def test_the_search_speeds_up_on_a_floor_with_grip_to_spare(monkeypatch):
    (fast, speeds), (usual, none) = search_speeds(monkeypatch), search_speeds(monkeypatch, 0.75)
    assert (speeds, none) == ([pytest.approx(1.15, abs=0.02)], [])
    assert fast.explore_s < 0.95 * usual.explore_s


@pytest.mark.parametrize(("from_cell", "changes"), [(0, 0), (25, 2)])
def test_a_robot_that_strays_searches_at_its_usual_speed(monkeypatch, from_cell, changes):
    _, speeds = search_speeds(monkeypatch, strays_from_cell=from_cell)
    assert (len(speeds), [1, *speeds][-1]) == (changes, 1)


def test_a_robot_with_one_speed_keeps_it():
    assert next_speed(BASIC, [Race(1, 9, 9)], 1.5)[0] == 1


@pytest.mark.parametrize(
    "simulation",
    [Simulation(UKMARSBOT), Simulation(UKMARSBOT, Sim.PHYSICS), cardboard(UKMARSBOT, baud=9600)],
    ids=["ideal", "nominal", "cardboard"],
)
@pytest.mark.parametrize(
    "side",
    [
        (Cell(1, 2), Heading.EAST),
        (Cell(2, 2), Heading.NORTH),
        (Cell(2, 3), Heading.EAST),
        (Cell(3, 4), Heading.EAST),
        (Cell(4, 4), Heading.EAST),
    ],
    ids=describe,
)
def test_a_new_wall_across_the_line_costs_only_time(simulation, side):
    walled = replace(COURSE, walls=COURSE.walls.copy())
    walled.walls[side] = Wall.CLOSED
    result, board = race(simulation, maze=walled)
    assert (result.outcome, board.true_cell) == ("arrived", (5, 4))
    assert list(result.known.differences(walled.walls)) == []
    assert all(b in walled.walls.exits(a) for a, b in pairwise(result.route))


@pytest.mark.parametrize("unheard", [5, 9])
def test_a_new_wall_is_placed_although_the_last_readings_before_it_never_came(unheard, monkeypatch):
    def recover(device, *arguments):
        del device.readings[-unheard:]
        return recover_to_centre(device, *arguments)

    monkeypatch.setattr("xagu.mission.mouse.recover_to_centre", recover)
    walled = replace(COURSE, walls=COURSE.walls.copy())
    walled.walls[Cell(4, 4), Heading.EAST] = Wall.CLOSED
    result, board = race(Simulation(UKMARSBOT, Sim.PHYSICS), maze=walled)
    assert (result.outcome, board.true_cell) == ("arrived", (5, 4))
    assert list(result.known.differences(walled.walls)) == []


def test_a_race_brakes_evenly_from_its_line_into_the_goal():
    def track(port, event):
        if not tracks:
            tracks.append(port.board.world.start_tracking())

    tracks = []
    race(Simulation(UKMARSBOT, Sim.PHYSICS), listener=track)
    seconds, places, _ = map(np.array, zip(*tracks[0], strict=True))
    speeds, to_go_mm = abs(np.gradient(places, seconds)), abs(places - places[-1])
    braking = (to_go_mm > 30) & (to_go_mm < 70)
    stopping_mm_s = np.sqrt(2 * UKMARSBOT.motion.acceleration_mm_s2 * to_go_mm[braking])
    assert (speeds[braking] / stopping_mm_s).min() > 0.85


@pytest.mark.slow
def test_cells_that_only_its_wheels_reached_are_not_in_the_replays_route(xagu, file, tmp_path):
    walled = replace(COURSE, walls=COURSE.walls.copy())
    walled.walls[Cell(1, 2), Heading.EAST] = Wall.CLOSED
    true, old = (file(dump(m, Format.DRAWING), f"{n}.txt") for n, m in enumerate((walled, COURSE)))
    robot, path = ("--robot", "ukmarsbot", "--sim", "physics"), tmp_path / "run.jsonl"
    for seed in range(60):  # the wheels spin on for a whole cell only in some
        options = (*robot, "--world", "cardboard", "--seed", seed)
        run = xagu("run", true, "--race", old, *options, "--journal", path, "--force", "--json")
        if any(event.get("found") for event in read_journal(path).events):
            break
    journal = read_journal(path)
    assert any(event.get("found") for event in journal.events)
    driven = next(cells for _, kind, cells in digest(journal)["rows"]["routes"] if kind == "driven")
    assert list(map(list, driven)) == run.json["route"]
    said = xagu("run", true, "--race", old, *options).out
    assert "old map: the east wall of (1,2) is there" in said


@pytest.mark.parametrize("side", [(Cell(0, 4), Heading.EAST), (Cell(1, 3), Heading.SOUTH)])
def test_a_bump_that_leaves_no_way_round_is_put_down_to_the_new_wall(side):
    walled = replace(COURSE, walls=COURSE.walls.copy())
    walled.walls[side] = Wall.CLOSED
    result, _ = race(Simulation(UKMARSBOT, Sim.PHYSICS), maze=walled)
    assert result.outcome == "no_path" or result.causes[0] == "maze_changed"


@pytest.mark.parametrize("world", [WorldName.NOMINAL, WorldName.CARDBOARD])
def test_on_a_straight_the_first_race_stops_short_of_a_new_wall(world):
    walled = replace(COURSE, walls=COURSE.walls.copy())
    walled.walls[Cell(0, 3), Heading.NORTH] = Wall.CLOSED
    result, board = race(Simulation(UKMARSBOT, Sim.PHYSICS, world=world), maze=walled)
    assert (result.outcome, board.contacts) == ("no_path", 0)
    assert list(result.known.differences(walled.walls)) == []


@pytest.mark.parametrize("sim", [Sim.IDEAL, Sim.PHYSICS])
@pytest.mark.parametrize("segments", [1, 4, 9, 14])
def test_when_the_link_drops_it_stops_on_its_line_and_then_goes_on(sim, segments):
    sent = []

    def cut(port, event):
        if isinstance(event, Sent) and isinstance(event.command, Segment):
            sent.append(event)
            if len(sent) == segments:
                port.cause(Incident(0, Mishap.CUT, lasts_s=3))

    result, board = race(Simulation(UKMARSBOT, sim), listener=cut)
    assert (result.outcome, board.true_cell, board.contacts) == ("arrived", (5, 4), 0)
    assert result.race_s > result.race_estimate_s + 1.5


def test_the_search_takes_a_line_over_known_ground():
    phases, segments_in = [], set()

    def listen(seconds, event):
        if isinstance(event, Began):
            phases.append(event.phase)
        elif isinstance(event, Sent) and isinstance(event.command, Segment):
            segments_in.add(phases[-1])

    watchers = [lambda port: nullcontext(listen)]
    assert trial(looped_maze(13, 1), cardboard(UKMARSBOT, 1), watchers=watchers).clean
    assert Phase.HOME in segments_in


def test_the_command_ends_with_a_table_and_the_best(xagu):
    options = ("run", "tabletop", "--robot", "ukmarsbot", "--sim", "physics", "--races", 3)
    report, said = xagu(*options, "--json").json, xagu(*options).out
    assert [sorted(race) for race in report["races"]] == [["seconds", "speed"]] * 3
    best = min(report["races"], key=lambda race: race["seconds"])
    assert report["robot_seconds"]["race"] == best["seconds"]
    assert f"Best: {best['seconds']:.2f} s, at --speed {best['speed']:g}." in said
    assert "--races" in xagu("run", "--races", 2, "--algorithm", "true").refusal
    assert "use --races 4" in xagu("run", "--race", 4).refusal
    assert "use --race" in xagu("run", "--races", "first.jsonl").refusal


def test_a_race_that_fails_has_no_time_and_spares_the_others():
    def lift(port, event):
        if isinstance(event, Began) and (event.speed or 1) > 1:
            port.cause(Incident(0, Mishap.STALL))

    result, _ = race(Simulation(UKMARSBOT, Sim.PHYSICS), races=3, listener=lift)
    assert (result.outcome, [bool(race.seconds) for race in result.races]) == (
        "fault",
        [True, False],
    )


@pytest.mark.slow
def test_a_line_of_more_bends_than_there_are_numbers():
    maze = generate(Kind.PERFECT, Size(18, 18), 10)
    sent = []

    def listen(seconds, event):
        if isinstance(event, Sent):
            sent.append("b" if isinstance(event.command, Segment) else " ")

    done = trial(maze, Simulation(UKMARSBOT), watchers=[lambda port: nullcontext(listen)])
    assert done.clean
    assert max(map(len, "".join(sent).split())) > 256


def test_a_line_may_end_beside_the_cell_that_it_began_in():
    hook = [Cell(0, 0), Cell(1, 0), Cell(1, 1), Cell(2, 1), Cell(2, 0), Cell(1, 0)]
    assert all(
        pack(segment) for segment in trajectory_for(UKMARSBOT, hook, rolls_on=False).segments
    )
