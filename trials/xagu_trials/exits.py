"""The search for the exit as a trial, judged by where the simulated robot really went."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from random import Random
from typing import NamedTuple

from xagu.link.port import Port
from xagu.maze.geometry import Cell, Heading
from xagu.maze.model import Maze
from xagu.maze.walls import Side, Wall
from xagu.mission.config import MissionConfig, start_cell_alone
from xagu.mission.events import Listener
from xagu.planning import PLANNERS
from xagu.planning.planner import Outcome, Planner
from xagu.robot.profile import Profile
from xagu.session.running import Watcher, run_mission
from xagu.session.simulation import Simulation
from xagu_trials.calibration import calibrate_on
from xagu_trials.handmade import Conditions
from xagu_trials.runs import Trial, connected

MOST_MOVES_OUT = 2
ROOM_SHARE = 0.4  # of the mixed mazes


class ExitTrial(NamedTuple):
    """A search for the exit, with the cells that the robot really entered."""

    run: Trial
    track: set[Cell]

    @property
    def false_exit(self) -> bool:
        """Whether it said that it arrived, at an exit that is none or without being there."""
        maze, result, _ = self.run
        dx, dy = (
            true - told for true, told in zip(maze.start.cell, result.start.cell, strict=True)
        )
        claimed = {(Cell(x + dx, y + dy), way) for (x, y), way in result.exits}
        is_false = self.run.false_claim or not claimed <= exits_of(maze)
        return result.outcome is Outcome.ARRIVED and is_false

    @property
    def moves_out(self) -> float:
        """The most moves that the robot has been from a gap, while outside the maze."""
        return self._moves_from(self.run.maze.walls.gaps)

    @property
    def left_by_entrance(self) -> bool:
        maze = self.run.maze
        is_entered = maze.entrance and maze.start.cell.step(maze.entrance[1]) in self.track
        return bool(is_entered) and self._moves_from(exits_of(maze)) > MOST_MOVES_OUT

    def _moves_from(self, gaps: Iterable[Side]) -> float:
        maze, ends = self.run.maze, [cell for cell, _ in gaps]
        moves = (
            min((abs(cell.x - x) + abs(cell.y - y) for x, y in ends), default=math.inf)
            for cell in self.track
            if not maze.size.holds(cell)
        )
        return max(moves, default=0)


class Score(NamedTuple):
    """What came of one calibration and search for the exit."""

    refused: int = 0  # by the calibration
    arrived: int = 0
    rightly_no_exit: int = 0
    missed_exit: int = 0  # said that there is none
    could_not_tell: int = 0
    faults: int = 0
    false_exits: int = 0
    wandered: int = 0  # more than two moves from any gap
    left_by_entrance: int = 0
    touched: int = 0


def summary(scores: Sequence[Score]) -> str:
    """Return one line that sums up the scores."""
    totals = zip(Score._fields, map(sum, zip(*scores, strict=True)), strict=True)
    return f"of {len(scores)}, " + ", ".join(f"{n.replace('_', ' ')} {t}" for n, t in totals)


def exits_of(maze: Maze) -> set[Side]:
    """Return the gaps in a maze's outer wall, but for its entrance."""
    return {side for side in maze.walls.gaps if side != maze.entrance}


def find_exit(
    maze: Maze,
    simulation: Simulation,
    profile: Profile | None = None,
    planner: type[Planner] = PLANNERS["backtrack"],
    watchers: Iterable[Watcher] = (),
) -> ExitTrial:
    """Run as `xagu run --find-exit` does: the host is told nothing of the maze."""
    port, first, track = simulation.open(maze), start_cell_alone(maze.start.heading), set[Cell]()

    @contextmanager
    def tracker(_: Port) -> Iterator[Listener]:
        yield lambda seconds, event: track.add(port.board.true_cell)

    config = MissionConfig(first.course, planner, first.walls, find_exit=True)
    connection = connected(port, profile or simulation.build, simulation)
    result = run_mission(connection, config, [tracker, *watchers]).result
    return ExitTrial(Trial(maze, result, port), track)


def mixed_maze(maze: Maze, seed: int) -> Maze:
    """Close the exit for every fourth seed, and open one or two rooms of 2x2 cells for some."""
    random, walls = Random(f"rooms {seed}"), maze.walls.copy()
    for side in exits_of(maze) if seed % 4 == 3 else ():
        walls.set_physical(side, Wall.CLOSED)
    for _ in range(random.randint(1, 2) if random.random() < ROOM_SHARE else 0):
        x, y = (random.randrange(cells - 1) for cells in maze.size)
        for step in (0, 1):
            walls[Cell(x + step, y), Heading.NORTH] = Wall.OPEN
            walls[Cell(x, y + step), Heading.EAST] = Wall.OPEN
    return replace(maze, walls=walls)


def score_of(done: ExitTrial) -> Score:
    """Judge a search for the exit."""
    maze, result, port = done.run
    says_none = (result.reason or "").startswith("No exit")
    return Score(
        arrived=done.run.arrived and not done.false_exit,
        rightly_no_exit=says_none and not exits_of(maze),
        missed_exit=says_none and bool(exits_of(maze)),
        could_not_tell=result.outcome is Outcome.NO_PATH and not says_none,
        faults=result.outcome is Outcome.FAULT,
        false_exits=done.false_exit,
        wandered=done.moves_out > MOST_MOVES_OUT,
        left_by_entrance=done.left_by_entrance,
        touched=port.board.contacts > 0,
    )


def afternoon(build: Profile, seed: int, *, mixed: bool = False) -> Score:
    """Calibrate in the handmade maze that `seed` draws, from 3x3 to 6x6, and find its exit."""
    conditions = Conditions(any_size=True)
    maze, simulation = conditions.maze(build, seed), conditions.simulation(build, seed)
    maze = mixed_maze(maze, seed) if mixed else maze
    profile, _, contacts = calibrate_on(simulation.open(maze), build, simulation)
    if isinstance(profile, str):
        return Score(refused=1, touched=contacts > 0)
    score = score_of(find_exit(maze, simulation, profile))
    return score._replace(touched=score.touched or contacts > 0)
