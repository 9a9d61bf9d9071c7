"""Your own tests get a simulated robot from the xagu_port fixture."""

import subprocess
import sys
from pathlib import Path

import pytest
import serial

from xagu.api import connect


@pytest.mark.xagu(maze="tabletop", sim="physics", world="cardboard")
def test_it_stops_short_of_the_wall(xagu_port):
    with connect(xagu_port) as robot:
        robot.move(10)
        assert robot.wall("front")
        assert robot.ranges_mm()["front"] < 100
        assert xagu_port.true_cell == robot.cell
    assert xagu_port.contacts == 0


@pytest.mark.xagu("""
    +---+---+
    |     G |
    +   +---+
    | S |   |
    +---+---+
""")
def test_it_turns_a_corner(xagu_port):
    robot = connect(xagu_port)
    robot.move()
    robot.turn("right")
    robot.move()
    assert robot.at_goal


def test_it_speaks_firmata_to_pyserial(xagu_port):
    with serial.serial_for_url(xagu_port, 115200, timeout=1) as port:
        port.write(b"\xf9")  # which version?
        assert port.read(3) == b"\xf9\x02\x05"


@pytest.mark.xagu(maze="tabletop", robot="ukmarsbot", realtime=True)
def test_a_program_of_its_own_reaches_the_goal(xagu_port):
    program = Path(__file__).with_name("wall_follower.py")
    subprocess.run([sys.executable, program, xagu_port, "ukmarsbot", "tabletop"], check=True)
    assert xagu_port.true_cell == (3, 2)
