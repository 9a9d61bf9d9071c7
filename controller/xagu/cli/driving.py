"""One run on one port, for `run` and `bench` alike."""

from contextlib import closing

from xagu.errors import RobotFault
from xagu.link.port import Port
from xagu.link.session import Link
from xagu.maze.model import Course
from xagu.maze.walls import Walls
from xagu.mission.events import Listener
from xagu.mission.run import Mission, Result
from xagu.planning.planner import Planner
from xagu.robot.profile import Profile


def connection_id(seed: int) -> int:
    return seed % 0xFFFF + 1


def drive(
    port: Port,
    baud: int,
    seed: int,
    profile: Profile,
    course: Course,
    planner: type[Planner],
    listener: Listener = lambda seconds, event: None,
) -> Result:
    known = Walls(course.size)
    try:
        with closing(port), closing(Link(port, baud, connection_id(seed))) as link:
            return Mission(link, profile, course, planner, known, listener).run()
    except RobotFault as fault:
        return Result(known, fault=str(fault), trail=[course.start.cell])
