"""One run on one port, for `run` and `bench` alike."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial

from xagu.cli.terminal import err, printable
from xagu.errors import RobotFault
from xagu.link.port import Port
from xagu.link.session import Link
from xagu.mission.events import Ended, Event, Listener
from xagu.mission.run import Mission, Orders, Result
from xagu.mms.mission import ProgramMission
from xagu.mms.program import Program, split_command

Watcher = Callable[[], AbstractContextManager[Listener]]
MissionType = Callable[[Link, Orders, Listener], Mission]
INTERRUPTED = "interrupted, and the robot was told to stop"


def connect(port: Port, baud: int, seed: int) -> Link:
    return Link(port, baud, connection=seed % 0xFFFF + 1)


def drive(
    port: Port,
    baud: int,
    seed: int,
    orders: Orders,
    watchers: Iterable[Watcher] = (),
    mission_type: MissionType = Mission,
) -> Result:
    """Watchers start once the board has answered. However it ends, the motors stop first."""
    result = Result(orders.known, trail=[orders.course.start.cell])
    listeners: list[Listener] = []

    def tell(seconds: float, event: Event) -> None:
        for listener in listeners:
            listener(seconds, event)

    with closing(port), ExitStack() as watching:
        mission = None
        try:
            with closing(connect(port, baud, seed)) as link:
                listeners += (watching.enter_context(watcher()) for watcher in watchers)
                mission = mission_type(link, orders, tell)
                result = mission.result
                mission.run()
        except RobotFault as fault:
            result.fail(str(fault))
        except KeyboardInterrupt:
            result.fail(INTERRUPTED)
        if mission:
            tell(mission.seconds, Ended(result.outcome, result.fault, result.lost, result.route))
    return result


@contextmanager
def steered_by(algorithm: str | None, past_goal: bool = False) -> Iterator[MissionType]:
    if algorithm is None:
        yield Mission
        return
    program = Program(split_command(algorithm), lambda line: err.print(printable(line)))
    with closing(program):
        yield partial(ProgramMission, program=program, past_goal=past_goal)
