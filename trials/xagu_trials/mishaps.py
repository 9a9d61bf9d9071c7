"""Runs with one mishap each, in which the robot is not what or where it was told."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

from xagu.device.device import Sent
from xagu.errors import Cause, RobotFault
from xagu.link.port import Port
from xagu.maze.geometry import HEADINGS, Cell, Heading, Pose, Size
from xagu.maze.model import Course, Maze
from xagu.maze.routes import shortest_route
from xagu.maze.walls import Side, Wall, Walls
from xagu.mission.config import MissionConfig
from xagu.mission.events import Event, Listener, Moved
from xagu.mission.map_matching import Shift
from xagu.mission.result import Result
from xagu.planning import PLANNERS
from xagu.planning.planner import Outcome
from xagu.robot.profile import Profile
from xagu.robot.schema import SIDES, WHEELS, Changes
from xagu.session.running import run_mission
from xagu.session.simulation import Sim, Simulation, WorldName
from xagu_sim.miswiring import miswired, miswirings
from xagu_sim.port import SimulatedPort
from xagu_sim.world.physics import Physics
from xagu_trials.calibration import calibrated
from xagu_trials.owned import owned
from xagu_trials.runs import connected, looped_maze

MOST_SPEED = 1.5
SHARE_WITH_GAPS = 0.3
TOO_MUCH_FRICTION = 5  # on which not even the strongest car can spin
RUNS_A_CALIBRATION = 10
MOST_REFUSALS = 10  # of calibration, in a row


class Fleet(NamedTuple):
    """The robots of one table of the benchmark, and how they are run."""

    robots: tuple[str, ...]
    side: int  # of the maze
    run_cells: int  # how far a robot would go in a usual run's time, if it never stopped
    is_calibrated: bool


FIXED_SENSORS = Fleet(("kit", "ukmarsbot", "basic"), 5, 45, is_calibrated=False)
ONE_SONAR = Fleet(
    ("elegoo-v3", "elegoo-v4", "keyestudio-4wd", "kit-one-sonar", "robot-05"),
    4,
    65,
    is_calibrated=True,
)


@dataclass
class Scene:
    """The truth, and what the robot is told. A mishap spoils one or the other."""

    random: Random
    maze: Maze
    build: Profile
    profile: Profile
    course: Course
    drawn: Walls | None
    world_seed: int
    run_cells: int
    faults: tuple[str, ...] = ()
    speed: float = 1
    alter_to: Wall | None = None  # one wall, in the middle of the run
    altered: bool = False
    moment_s: float = math.inf
    spoil: Callable[[Physics], None] | None = None  # at that moment

    def moment(self) -> str:
        """Anywhere in a usual run, its race and its last look included."""
        cell_s = self.build.maze.cell_mm / self.build.motion.search_mm_s
        self.moment_s = round(self.random.uniform(0.5, self.run_cells * cell_s), 2)
        return f"@{self.moment_s}"

    def off_by(self, least: float, most: float) -> float:
        return float(self.random.uniform(least, most) ** self.random.choice([1, -1]))


def _scene_for(seed: int, fleet: Fleet) -> Scene:
    """Goals lie in a corner, in the middle, or in an open room. Half have a drawing to go by."""
    random, side = Random(f"mishap {seed}"), fleet.side
    maze, goal = looped_maze(side, seed), random.choice(["corner", "middle", "room"])
    middle, corner = Cell(side // 2, side // 2), Cell(side - 1, side - 1)
    if goal == "room":
        room = [Cell(x, y) for x in range(1, side - 1) for y in range(1, side - 1)]
        for cell in room:
            for way in HEADINGS:
                if cell.step(way) in room:
                    maze.walls[cell, way] = Wall.OPEN
    if Random(f"gaps {seed}").random() < SHARE_WITH_GAPS:
        maze.walls.set_physical((maze.start.cell, Heading.SOUTH), Wall.OPEN)
        if goal == "corner":
            maze.walls.set_physical((corner, Heading.NORTH), Wall.OPEN)
    maze = maze.with_ends(None, [corner if goal == "corner" else middle])
    name, drawn = fleet.robots[seed % len(fleet.robots)], random.choice([maze.walls.copy(), None])
    build = profile = owned(name)
    if fleet.is_calibrated:
        profile, seed = _calibrated(name, seed - seed % (RUNS_A_CALIBRATION * len(fleet.robots)))
    return Scene(random, maze, build, profile, maze.course, drawn, seed, fleet.run_cells)


@cache
def _calibrated(name: str, first_seed: int) -> tuple[Profile, int]:
    """Return the first robot from that seed on that passes calibration: its profile and seed."""
    build = owned(name)
    for seed in range(first_seed, first_seed + MOST_REFUSALS):
        result = calibrated(build, _simulation(build, seed)).result
        if isinstance(result, Profile):
            return result, seed
    raise RobotFault(result)


def _simulation(build: Profile, seed: int) -> Simulation:
    return Simulation(build, Sim.PHYSICS, build.baud, seed=seed, world=WorldName.CARDBOARD)


def lift(scene: Scene) -> None:
    """The robot is lifted, for a moment or for good."""
    seconds = scene.random.choice(["", f"={scene.random.uniform(0.3, 2):.2f}"])
    scene.faults = (f"lift{seconds}{scene.moment()}",)


def push(scene: Scene) -> None:
    """The robot is pushed by up to 1.2 cells."""
    scene.faults = (f"push={scene.random.uniform(0.2, 1.2):.2f}{scene.moment()}",)


def wrong_cell_size(scene: Scene) -> None:
    """The cells are 8 to 30 % larger or smaller than the profile says."""
    cell_mm = scene.build.maze.cell_mm * scene.off_by(1.08, 1.3)
    scene.build = scene.build.changed({"maze.cell_mm": cell_mm})


def wrong_start(scene: Scene) -> None:
    """The robot starts in another cell, with its tail on a wall and the way ahead open."""
    maze = scene.maze
    poses = [Pose(cell, way) for cell in maze.size.cells()[1:] for way in HEADINGS]
    start = scene.random.choice([pose for pose in poses if _can_start(maze.walls, pose)])
    scene.maze = replace(maze, start=start)


def wrong_heading(scene: Scene) -> None:
    """The host is told the wrong heading at the start."""
    heading = scene.random.choice([Heading.EAST, Heading.SOUTH, Heading.WEST])
    scene.course = scene.course._replace(start=Pose(scene.course.start.cell, heading))


def wrong_maze_size(scene: Scene) -> None:
    """The host is told the wrong size, and has no drawing to give the right one."""
    wider, taller = scene.random.choice([(1, 1), (-1, -1), (1, 0), (0, -1), (-1, 1)])
    size = Size(scene.maze.size.width + wider, scene.maze.size.height + taller)
    goal = {Cell(min(x, size.width - 1), min(y, size.height - 1)) for x, y in scene.maze.goal}
    scene.maze = scene.maze.with_ends(None, goal)
    scene.course, scene.drawn = scene.maze.course._replace(size=size), None


def wall_added(scene: Scene) -> None:
    """A wall is put across a passage that the robot has used."""
    scene.alter_to = Wall.CLOSED


def wall_removed(scene: Scene) -> None:
    """A wall that the robot has seen is taken away."""
    scene.alter_to = Wall.OPEN


def misread_walls(scene: Scene) -> None:
    """One reading in 50 is wrong."""
    scene.faults = ("false-walls=0.02", "missed-walls=0.02")


def wiring_mistake(scene: Scene) -> None:
    """The robot has one of the usual wiring mistakes."""
    scene.build = miswired(scene.build, scene.random.choice(list(miswirings(scene.build))))


def bad_calibration(scene: Scene) -> None:
    """The profile has the wrong track or, with encoders, wrong wheel sizes."""
    robot = scene.profile
    kind = scene.random.choice(
        ["track", "wheels", "wheel"][: 3 if robot.wheels[0].encoder_pins else 1]
    )
    changes: Changes = {"drive.track_mm": robot.drive.track_mm * scene.off_by(1.1, 1.3)}
    if kind != "track":
        ratio = scene.off_by(1.1, 1.3) if kind == "wheels" else scene.off_by(1.04, 1.12)
        names = WHEELS if kind == "wheels" else [scene.random.choice(WHEELS)]
        changes = {
            f"{n}.counts_per_mm": robot.counts_per_mm(robot.wheels[0]) * ratio for n in names
        }
    scene.profile = robot.changed(changes)


def too_much_speed(scene: Scene) -> None:
    """The robot is too fast: by --speed as far as that goes, and else by its profile."""
    if (times := scene.random.uniform(1.2, 2)) <= MOST_SPEED:
        scene.speed = times
    else:
        scene.profile = scene.profile.at_speed(times)


def flat_battery(scene: Scene) -> None:
    """The battery runs down in mid-run."""
    scene.faults = (f"low-battery{scene.moment()}",)


def jam(scene: Scene) -> None:
    """The wheels of one side jam."""
    scene.faults = (f"stall={scene.random.choice(SIDES)}{scene.moment()}",)


def too_much_grip(scene: Scene) -> None:
    """A car meets a floor on which no power can spin it, at the start or in mid-run."""
    scene.spoil = lambda physics: setattr(physics.chassis, "grip", TOO_MUCH_FRICTION)
    _now_or_later(scene)


def dead_gyro(scene: Scene) -> None:
    """The gyro stops answering, or answers but feels no turn, at the start or in mid-run."""
    lost = scene.random.choice(["address", "gain"])
    scene.spoil = lambda physics: setattr(physics.gyro, lost, 0)
    _now_or_later(scene)


def _now_or_later(scene: Scene) -> None:
    scene.moment()
    scene.moment_s *= scene.random.choice([0, 1])


MISHAPS: dict[Callable[[Scene], None], Cause] = {
    lift: Cause.MOVED,
    push: Cause.MOVED,
    wrong_cell_size: Cause.CELL_SIZE,
    wrong_start: Cause.START,
    wrong_heading: Cause.START,
    wrong_maze_size: Cause.MAZE_SIZE,
    wall_added: Cause.MAZE_CHANGED,
    wall_removed: Cause.MAZE_CHANGED,
    misread_walls: Cause.MISREADING,
    wiring_mistake: Cause.WIRING,
    bad_calibration: Cause.CALIBRATION,
    too_much_speed: Cause.SPEED,
    flat_battery: Cause.BATTERY,
    jam: Cause.BLOCKED,
    too_much_grip: Cause.FLOOR,
    dead_gyro: Cause.WIRING,
}


def mishaps_of(robot: Profile) -> list[Callable[[Scene], None]]:
    """Return the mishaps that can happen to a robot."""
    is_spared = {
        too_much_speed: robot.odometer.has_one_speed or robot.ranger.scans_by_turning,
        too_much_grip: robot.chassis.steers,
        dead_gyro: not robot.gyro,
    }
    return [mishap for mishap in MISHAPS if not is_spared.get(mishap)]


class Verdict(NamedTuple):
    """How a run with a mishap ended, and what the true cause was."""

    seed: int
    robot: str
    mishap: str
    cause: Cause
    result: Result
    false_claim: bool
    untellable: bool  # the mishap came after the last look, or every cell entered looked right
    happened: bool  # false if the run was over before its moment came

    @property
    def ending(self) -> str:
        if self.false_claim:
            return "untellable" if self.untellable else "false claim"
        return self.result.causes[0] if self.result.causes else self.result.outcome

    @property
    def found_itself(self) -> bool:
        return bool(self.result.relocations) and self.ending == "arrived"


def suffer(
    seed: int, mishap: Callable[[Scene], None] | None = None, fleet: Fleet = FIXED_SENSORS
) -> Verdict:
    """Run the seed's scene with one mishap. By default the seed chooses the mishap too."""
    scene = _scene_for(seed, fleet)
    possible = mishaps_of(scene.build)
    mishap = mishap or possible[seed // len(fleet.robots) % len(possible)]
    mishap(scene)
    simulation = replace(
        _simulation(scene.build, scene.world_seed), faults=scene.faults, flashed_as=scene.profile
    )
    port, visited = simulation.open(scene.maze), [scene.maze.start.cell]
    alter_after, unmoved, believed = scene.random.randint(4, 24), 1, scene.course.start
    last_look_s = 0.0

    def watcher(_: Port) -> AbstractContextManager[Listener]:
        def listen(seconds: float, event: Event) -> None:
            nonlocal unmoved, believed, last_look_s
            last_look_s = port.now() if isinstance(event, Sent) else last_look_s
            if scene.spoil and port.now() >= scene.moment_s:
                scene.spoil(port.board.world.physics)
            believed = event.pose if isinstance(event, Moved) else believed
            if (cell := port.board.true_cell) != visited[-1]:
                visited.append(cell)
                unmoved += port.now() < scene.moment_s
                if scene.alter_to is not None and not scene.altered and len(visited) > alter_after:
                    _alter_a_wall(scene, port, visited)

        return nullcontext(listen)

    planner = PLANNERS[scene.random.choice(["backtrack", "flood"])]
    known = Walls(scene.course.size)
    config = MissionConfig(scene.course, planner, known, drawn=scene.drawn, speed=scene.speed)
    connection = connected(port, scene.profile, simulation)
    result = run_mission(connection, config, [watcher]).result
    false_claim = result.outcome is Outcome.NO_PATH or (
        result.outcome is Outcome.ARRIVED and port.board.true_cell not in scene.maze.goal
    )
    shift = Shift(Pose(port.board.true_cell, believed.heading), believed)
    if scene.course != scene.maze.course:
        unmoved, shift = 0, Shift(scene.maze.start, scene.course.start)
    too_late = last_look_s < scene.moment_s < math.inf
    misplaced = shift.believed != shift.true
    return Verdict(
        seed,
        scene.build.name,
        mishap.__name__.replace("_", " "),
        MISHAPS[mishap],
        result,
        false_claim,
        false_claim and misplaced and (too_late or _looks_as_told(scene, visited, unmoved, shift)),
        scene.altered if scene.alter_to is not None else not port.now() < scene.moment_s < math.inf,
    )


def _can_start(walls: Walls, pose: Pose) -> bool:
    cell, heading = pose
    return (walls[pose], walls[cell, heading.turned(2)]) == (Wall.OPEN, Wall.CLOSED)


def _alter_a_wall(scene: Scene, port: SimulatedPort, visited: list[Cell]) -> None:
    """Change a wall that the robot has seen, two cells or more away, but leave a way round."""
    here, maze = visited[-1], scene.maze
    sides: list[Side] = [(cell, way) for cell in visited for way in HEADINGS]
    if scene.alter_to is Wall.CLOSED:
        sides = [(a, w) for a, b in pairwise(visited) for w in HEADINGS if a.step(w) == b]
    for cell, way in scene.random.sample(sides, len(sides)):
        near = min(abs(c.x - here.x) + abs(c.y - here.y) for c in (cell, cell.step(way))) < 2
        if near or maze.walls.is_outer((cell, way)) or maze.walls[cell, way] is scene.alter_to:
            continue
        walls = maze.walls.copy()
        walls[cell, way] = Wall.OPEN if scene.alter_to is None else scene.alter_to
        if shortest_route(walls, Pose(cell, way), {cell.step(way)}):
            scene.maze, scene.altered = replace(maze, walls=walls), True
            port.board.rebuild(scene.maze)
            return


def _looks_as_told(scene: Scene, visited: list[Cell], unmoved: int, shift: Shift) -> bool:
    """Whether the walls of the cells that it entered fit each other, and all that it was told."""
    told = (scene.drawn or Walls(scene.course.size)).copy()
    for index, cell in enumerate(visited):
        for side in ((cell, way) for way in HEADINGS):
            believed = side if index < unmoved else shift(side)
            if not (told.size.holds(believed[0]) and scene.maze.size.holds(cell)):
                return False
            if told[believed] is Wall.UNKNOWN:
                told[believed] = scene.maze.walls[side]
            elif told[believed] is not scene.maze.walls[side]:
                return False
    return True
