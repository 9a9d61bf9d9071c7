"""A connection that stays open between a user's calls, for driving a robot step by step."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from xagu.errors import Cause, Interrupted, RobotFault
from xagu.maze.routes import without_loops
from xagu.mission.events import Began, Ended, Event, Listener, Measured, Phase
from xagu.mission.map import possible_gaps
from xagu.mission.mouse import Mouse
from xagu.mission.result import Result
from xagu.planning.planner import Outcome
from xagu.session.request import RunRequest


class Connection:
    """An armed robot in its start cell, with the files that record what it does."""

    def __init__(self, request: RunRequest) -> None:
        self.closed_by: str | None = None  # why it was closed; empty if the user did it
        self._request, maze = request, request.chosen_maze
        self._listeners: list[Listener] = []
        self._result = Result(request.first_map.walls.copy())
        writer, map_writer = request.recorders("step by step")
        with ExitStack() as opening:
            # The files are closed last, so that the motors stop first.
            files = opening.enter_context(ExitStack())
            self.device = opening.enter_context(request.target.connect(request.profile, maze))
            port, gaps = self.device.link.port, possible_gaps(maze.course, maze.walls)
            self.mouse = Mouse(self.device, maze.start, self._result.known, self._tell, gaps)
            self._listeners += (files.enter_context(w(port)) for w in (writer, map_writer) if w)
            files.callback(self._tell_the_end)
            self.journal = writer.path if writer else None
            self._opened = opening.pop_all()
        with self.in_use(moving=True):
            self._get_ready()

    @contextmanager
    def in_use(self, *, moving: bool) -> Iterator[None]:
        """Wake the link for one call. A fault closes the robot, as does any error in a motion.

        The board would otherwise finish that motion at the next call, whenever that came.
        """
        self.require_open()
        self.device.link.wake()
        try:
            yield
        except RobotFault as fault:
            self._fail(fault, f"it had a fault ({fault})")
            raise
        except BaseException:
            if moving:
                self._fail(Interrupted(), "a move was interrupted, so its place is not known")
            raise

    def require_open(self) -> None:
        """Raise RobotFault if the robot is closed."""
        if self.closed_by is not None:
            because = f", because {self.closed_by}" * bool(self.closed_by)
            raise RobotFault(
                f"the robot is closed{because}; put it in its start cell, and call connect again",
                Cause.STOPPED,
            )

    def is_in_the_way_of(self, request: RunRequest) -> bool:
        """Return whether this connection holds the port or the journal that a request needs."""
        port, journal = request.target.port, request.journal
        if port is not None and port in (self._request.target.port, self.device.link.port.name):
            return True
        ours = self.journal and self.journal.resolve()
        return bool(journal and journal.resolve() == ours and (request.force or request.map_file))

    def close(self, why: str = "") -> None:
        """Stop the motors, free the port and finish the files, unless that has been done."""
        if self.closed_by is None:
            self.closed_by = why
            self._opened.close()

    def _get_ready(self) -> None:
        mouse, request = self.mouse, self._request
        mouse.arm()
        if cell := mouse.start_cell:
            if request.saved_cell:
                cell.require_like(*request.saved_cell)
            mouse.tell(Measured(cell.cell_mm, cell.sigma_mm))
        mouse.set_speed(request.speed)
        mouse.tell(Began(Phase.EXPLORE))
        mouse.face(request.chosen_maze.start.heading)
        mouse.rest()

    def _fail(self, fault: RobotFault, why: str) -> None:
        self._result.fail(fault)
        self.close(why)

    def _tell(self, seconds: float, event: Event) -> None:
        for listener in self._listeners:
            listener(seconds, event)

    def _tell_the_end(self) -> None:
        result, trail, goal = self._result, self.mouse.trail, self._request.chosen_maze.goal
        arrival = next((index for index, cell in enumerate(trail) if cell in goal), None)
        end = Ended(Outcome.FAULT, result.fault, result.lost, None, result.causes)
        if not result.failure and arrival is None:
            reason = "The program closed the robot before it reached the goal."
            end = replace(end, outcome=Outcome.NO_PATH, reason=reason)
        elif not result.failure and arrival is not None:
            end = replace(end, outcome=Outcome.ARRIVED, route=without_loops(trail[: arrival + 1]))
        self.mouse.tell(end)
