"""The `xagu_port` fixture: a simulated robot behind a mocked serial port."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from xagu.cli.simulators import MockedPort


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "xagu(maze, sim, robot, world, seed, faults): set up xagu_port"
    )


@pytest.fixture
def xagu_port(
    request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch
) -> "Iterator[MockedPort]":
    """A port name. Whatever Xagu opens by that name in this test is a simulated robot."""
    # Imported here, because pytest loads this module for every project on the machine.
    from xagu.cli import simulators as sims
    from xagu.cli.options import load_robot
    from xagu.link import discovery
    from xagu.maze.formats import load

    marker = request.node.get_closest_marker("xagu")
    options = dict(marker.kwargs) if marker else {}
    maze = load(options.pop("maze", marker.args[0] if marker and marker.args else "classroom"))
    profile = load_robot(str(options.pop("robot", "kit")))
    simulation = sims.Simulation(
        profile,
        sims.Sim(options.pop("sim", "ideal")),
        profile.baud,
        world=sims.WorldName(options.pop("world", "nominal")),
        **options,
    )
    name, open_real = sims.MockedPort(simulation.open(maze)), discovery.open_serial
    monkeypatch.setattr(
        discovery,
        "open_serial",
        lambda port, baud: name.open() if port == name else open_real(port, baud),
    )
    yield name
