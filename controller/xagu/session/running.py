"""Running a mission on a connected robot, with watchers that follow its events."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from typing import NamedTuple

from xagu.device.device import Device
from xagu.errors import BadInput, Interrupted, RobotFault
from xagu.link.port import Port
from xagu.maze.model import Maze
from xagu.mission.config import MissionConfig
from xagu.mission.events import Ended, Event, Listener
from xagu.mission.result import MapKeeper, Result
from xagu.mission.run import Mission
from xagu.session.simulation import SimulatedPort

# Given the open port, a watcher sets itself up and yields a listener for the run's events.
Watcher = Callable[[Port], AbstractContextManager[Listener]]
MissionType = Callable[[Device, MissionConfig, Listener], Mission]


class Run(NamedTuple):
    """How a run ended."""

    result: Result
    contacts: int | None  # if a simulator counted them


def run_mission(
    connection: AbstractContextManager[Device],
    config: MissionConfig,
    watchers: Iterable[Watcher] = (),
    mission_type: MissionType = Mission,
) -> Run:
    """Connect and run a mission. A fault or Ctrl-C is returned in the result.

    Watchers start once the board has answered. However the run ends, the motors stop first.
    """
    start = config.course.start
    result = Result(config.known, trail=[start.cell], start=start)
    keeper = MapKeeper(Maze(config.known, start))
    listeners: list[Listener] = [keeper]
    port = mission = None

    def tell(seconds: float, event: Event) -> None:
        for listener in listeners:
            listener(seconds, event)

    with ExitStack() as watching:
        try:
            with connection as device:
                port = device.link.port
                listeners += (watching.enter_context(watcher(port)) for watcher in watchers)
                device.link.wake()  # a watcher may have waited for the user
                mission = mission_type(device, config, tell)
                result = mission.result
                mission.run()
        except RobotFault as fault:
            result.fail(fault)
        except KeyboardInterrupt:
            result.fail(Interrupted())
        except BadInput as error:
            result.fail(RobotFault(str(error)))
            raise
        finally:
            if mission:
                facts = result.fault, result.lost, result.route, result.causes, result.reason
                tell(mission.seconds, Ended(result.outcome, *facts))
    if result.failure:
        result.known = keeper.maze.walls
    return Run(result, port.board.contacts if isinstance(port, SimulatedPort) else None)
