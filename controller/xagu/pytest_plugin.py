"""The `xagu_port` fixture: a simulated robot behind a mocked serial port.

pytest loads this module for every project on the machine, so the rest of Xagu is imported on use.
"""

import shutil
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import pytest

from xagu.errors import BadInput

if TYPE_CHECKING:
    from xagu.session.mocked import MockedPort

KEYWORDS = (
    *("maze", "sim", "robot", "world", "seed", "latency_ms", "faults", "realtime"),
    *("baud", "built_as", "miswire", "image"),
)
_PORT = pytest.StashKey["MockedPort"]()
_FAILED = pytest.StashKey[bool]()


def pytest_configure(config: pytest.Config) -> None:
    """Register the `xagu` marker."""
    config.addinivalue_line("markers", f"xagu({', '.join(KEYWORDS)}): set up xagu_port")


@pytest.fixture
def xagu_port(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> "Iterator[MockedPort]":
    """A port name. Whatever opens it in this test gets a simulated robot."""
    from xagu.session.options import naming_keywords

    marker = request.node.get_closest_marker("xagu") or pytest.mark.xagu.mark
    with ExitStack() as stack:
        try:
            with naming_keywords():
                port = stack.enter_context(_mocked(marker.args, dict(marker.kwargs)))
        except BadInput as error:
            message = f"the xagu marker: {error}".replace("where=", "sim=")
            raise pytest.fail.Exception(message, pytrace=False) from None
        port.journal_folder = cache(partial(tmp_path_factory.mktemp, "xagu"))
        request.node.stash[_PORT] = port
        yield port
    if port.journals and _FAILED not in request.node.stash:
        shutil.rmtree(port.journal_folder(), ignore_errors=True)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Keep the journals of a test that has failed, and name them in its report."""
    report = (yield).get_result()
    if (port := item.stash.get(_PORT, None)) is None:
        return
    if report.failed and (journals := [path for path in port.journals if path.exists()]):
        from xagu.files import quoted

        item.stash[_FAILED] = True
        lines = [f"xagu report {quoted(path)} {path.stem}.html" for path in journals]
        report.sections.append(("Xagu kept this test's journals. To replay", "\n".join(lines)))
    if report.when == "teardown":
        del item.stash[_PORT]  # pytest keeps each item to the end


def _mocked(args: tuple[Any, ...], options: dict[str, Any]) -> "AbstractContextManager[MockedPort]":
    from xagu.session.mocked import mocked
    from xagu.session.options import request_for, require_known
    from xagu.session.simulation import Sim

    require_known(options, KEYWORDS)
    if len(args) + ("maze" in options) > 1:
        raise BadInput("give one maze, and the rest by keyword")
    if (sim := options.pop("sim", Sim.IDEAL)) not in list(Sim):
        raise BadInput(f"there is no simulator {sim!r}; choose from {', '.join(Sim)}")
    maze = options.pop("maze", args[0] if args else None)
    realtime = options.pop("realtime", False)
    request = request_for(sim, maze, options, KEYWORDS)
    profile, target = request.profile, request.target
    return mocked(target.simulation(profile), request.chosen_maze, profile, realtime=realtime)
