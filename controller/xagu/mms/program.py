"""A user's mms program as the pilot of a run."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from xagu.device.device import Device
from xagu.errors import BadInput
from xagu.maze.model import Course
from xagu.mission.mouse import Mouse
from xagu.mms.server import Server
from xagu.planning.planner import GaveUp, Outcome
from xagu.programs.mission import ProgramMission
from xagu.programs.process import Process
from xagu.session.request import Program
from xagu.session.running import MissionType

_WAITED = "waited for mms's reset button (wasReset), which a robot lacks"


def mms_program(command: str, log: Callable[[str], None], *, past_goal: bool = False) -> Program:
    """Return the program that `command` starts, for a `RunRequest`."""
    return Program(command, partial(_started, command, log, past_goal))


@contextmanager
def _started(command: str, log: Callable[[str], None], past_goal: bool) -> Iterator[MissionType]:
    with closing(Process(_split_command(command), log)) as process:

        def steer(device: Device, mouse: Mouse, course: Course) -> str | None:
            server = Server(process, mouse, course, device.profile)
            server.run(past_goal=past_goal)
            if course.goal.isdisjoint(mouse.trail):
                end = f"{_WAITED}," if server.awaits_reset else "ended"
                raise GaveUp(Outcome.NO_PATH, f"The algorithm {end} before it reached the goal.")
            if server.awaits_reset:
                return f"Arrived. Then the algorithm {_WAITED}, so the run ended."
            return None

        yield partial(ProgramMission, steer=steer)


def _split_command(command: str) -> list[str]:
    """Split a command into words. Quotes group words, and nothing else is special."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise BadInput(f"--algorithm cannot be split into words: {error}") from error
    if not words:
        raise BadInput("--algorithm is empty")
    return words
