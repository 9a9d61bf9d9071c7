"""The xagu_port fixture, as other people's tests use it."""

import json
import os
import pickle
import subprocess
import sys
import threading

import pytest
import serial
from pymata4.pymata4 import Pymata4

from samples import ELBOW, KIT, maze_of
from xagu import api
from xagu.files import quoted
from xagu.session.mocked import mocked
from xagu.session.simulation import Simulation

ASK, VERSION = b"\xf9", b"\xf9\x02\x05"
REPORT_A0 = b"\xc0\x01"
MAZE = maze_of(ELBOW)
ON_PHYSICS = {"robot": "ukmarsbot", "sim": "physics"}


def another_port(**options):
    return mocked(Simulation(KIT), MAZE, KIT, **options)


@pytest.fixture
def line(xagu_port):
    with serial.serial_for_url(xagu_port, 115200, timeout=1) as opened:
        yield opened


def test_reads_time_out_on_the_robots_clock(xagu_port, line):
    line.timeout = 3600
    line.write(ASK)
    assert line.read(2) == VERSION[:2]
    assert xagu_port.simulated.now() < 0.01
    assert line.read(5) == VERSION[2:]
    assert xagu_port.simulated.now() == pytest.approx(3600, abs=0.01)


def test_a_read_ends_at_a_terminator_a_size_or_a_gap(xagu_port, line):
    line.write([*ASK, *ASK])
    assert line.read_until(b"\x05") == VERSION
    assert line.read_until(b"\x05", 2) == VERSION[:2]
    line.inter_byte_timeout = 0.01
    assert line.read(9) == VERSION[2:]
    assert xagu_port.simulated.now() < 0.1


def test_a_read_that_could_never_end_says_so(line):
    line.timeout = None
    line.write(ASK)
    assert line.read(3) == VERSION
    with pytest.raises(serial.SerialException, match="no timeout"):
        line.read()


@pytest.mark.xagu(latency_ms=200)
def test_polling_lets_time_pass(line):
    line.write(ASK)
    assert line.in_waiting == 0
    assert 3 in [line.in_waiting for _ in range(20)]
    assert line.read_all() == VERSION
    line.timeout = 0
    line.write(ASK)
    assert b"".join(line.read(9) for _ in range(20)) == VERSION


@pytest.mark.xagu(sim="physics")
def test_a_board_that_keeps_talking_can_be_drained_and_timed_out(xagu_port, line):
    line.write(REPORT_A0)
    assert line.read_until(b"never").count(0xE0) == pytest.approx(1 / 0.019, abs=3)
    line.flush()
    assert (
        0 < len([line.read() for _ in zip(range(99), iter(line.inWaiting, 0), strict=False)]) < 20
    )


def test_only_the_boards_baud_rate_gets_an_answer(line):
    for baud, answer in (9600, b""), (115200, VERSION):
        line.baudrate = baud
        line.write(ASK)
        assert line.read(3) == answer


def test_resetting_or_reopening_drops_what_was_unread(line):
    line.write(ASK)
    line.reset_output_buffer()
    line.reset_input_buffer()
    assert line.read() == b""
    line.write(ASK)
    line.close()
    with pytest.raises(serial.PortNotOpenError):
        line.write(ASK)
    line.open()
    line.dtr = line.rts = False
    line.write(ASK)
    assert line.read(9) == VERSION


@pytest.mark.xagu(sim="physics")
def test_the_last_write_before_closing_arrives(xagu_port, line):
    line.write(b"".join(bytes([0xF4, pin, 1, 0xF5, pin, 1]) for pin in (7, 9)))  # IN1 and ENA high
    line.close()
    assert xagu_port.simulated.board.motors_on


def test_xagu_and_pyserial_take_turns_on_one_robot(xagu_port):
    serial.serial_for_url(xagu_port, 9600).close()
    for _ in range(2):
        with api.connect(xagu_port) as robot:
            assert robot.move()
        serial.serial_for_url(xagu_port).close()
        assert xagu_port.true_cell == robot.cell


def test_after_its_test_the_port_says_where_it_went(xagu):
    with another_port() as name:
        left_open = serial.serial_for_url(name)
    for use in left_open.read, lambda: serial.serial_for_url(name):
        with pytest.raises(serial.SerialException, match="only inside the test"):
            use()
    left_open.close()
    assert "realtime=True" in xagu("run", "tabletop", "--port", name, "--robot", "kit").err


@pytest.mark.parametrize("realtime", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_ports_do_not_collide(realtime):
    with another_port(realtime=realtime) as one, another_port(realtime=realtime) as other:
        with api.connect(one, MAZE) as robot, api.connect(other, MAZE):
            robot.move()
        assert (one.true_cell, other.true_cell) == ((0, 1), (0, 0))
        assert pickle.loads(pickle.dumps(one)) == one != other


@pytest.mark.posix
@pytest.mark.xagu(sim="physics", robot="ukmarsbot", realtime=True)
def test_stock_pymata4_drives_the_pins(xagu_port):
    board, heard = Pymata4(com_port=xagu_port, arduino_wait=0), threading.Event()
    try:
        board.set_pin_mode_digital_output(13)
        board.digital_write(13, 1)
        assert board.get_pin_state(13) == [13, 1, 1]
        board.set_pin_mode_analog_input(7, lambda change: heard.set())  # the battery
        assert heard.wait(30)
    finally:
        board.shutdown()


@pytest.mark.slow
def test_with_no_ptys_it_is_a_loopback_url(monkeypatch):
    monkeypatch.delattr(os, "openpty", raising=False)
    with another_port(realtime=True) as name:
        host, _, number = name.removeprefix("socket://").partition(":")
        assert host == "127.0.0.1"
        board = Pymata4(ip_address=host, ip_port=int(number))
        assert board.get_protocol_version() == "2.5"
        board.shutdown()
        with api.connect(name, MAZE) as robot:
            robot.move()
        assert name.true_cell == (0, 1)


@pytest.mark.xagu(maze=MAZE, sim="physics", robot="ukmarsbot", realtime=True)
@pytest.mark.slow
def test_a_child_process_runs_a_mission(xagu_port, file):
    options = ["--port", xagu_port, "--robot", "ukmarsbot", "--json"]
    said = subprocess.check_output([sys.executable, "-m", "xagu", "run", file(ELBOW), *options])
    assert json.loads(said)["outcome"] == "arrived"
    assert (xagu_port.true_cell, xagu_port.contacts) == ((1, 1), 0)


@pytest.mark.posix
def test_a_failing_test_leaves_no_thread_and_no_pty():
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError), another_port(realtime=True) as name:
        raise ZeroDivisionError
    assert set(threading.enumerate()) <= before
    assert not any(os.isatty(fd) and os.ttyname(fd) == name for fd in range(256))


@pytest.mark.parametrize(
    (),
    [
        pytest.param(id="own clock", marks=pytest.mark.xagu(MAZE, **ON_PHYSICS)),
        pytest.param(
            id="real time",
            marks=[pytest.mark.xagu(MAZE, realtime=True, **ON_PHYSICS), pytest.mark.slow],
        ),
    ],
)
def test_connect_and_run_take_the_markers_robot(xagu_port):
    with api.connect(xagu_port, MAZE) as robot:
        assert "front_left" in robot.ranges_mm()
    assert api.run(xagu_port, MAZE).outcome == "arrived"


@pytest.mark.xagu(robot="kit", built_as="ukmarsbot", sim="physics")
def test_the_host_is_not_told_how_the_robot_is_really_built(xagu_port):
    assert "no sonar hears anything" in api.run(xagu_port).fault


@pytest.mark.xagu("tabletop", seed=3, world="cardboard", latency_ms=30, faults="stall@1")
def test_one_fault_needs_no_list(xagu_port):
    assert "stalled" in api.run(xagu_port, "tabletop").fault


THEIR_TESTS = f"""
import pytest
from xagu.api import connect, run

pytestmark = pytest.mark.xagu({ELBOW!r})

def test_passes(xagu_port):
    run(xagu_port)

def test_fails(xagu_port):
    robot = connect(xagu_port)
    robot.move()
    assert robot.at_goal
"""


@pytest.mark.slow
def test_only_a_failed_test_leaves_its_journal_and_says_where(file, tmp_path):
    path = file(THEIR_TESTS, "test_theirs.py")
    command = [sys.executable, "-m", "pytest", "-q", path, "--basetemp", tmp_path / "kept"]
    said = subprocess.run(command, cwd=path.parent, capture_output=True, text=True).stdout
    (journal,) = {path.resolve() for path in tmp_path.rglob("*.jsonl")}
    assert "1 failed, 1 passed" in said
    assert f"xagu report {quoted(journal)} run-1.html" in said
    last = json.loads(journal.read_text().splitlines()[-1])
    assert (last["event"], last["outcome"]) == ("ended", "no_path")


@pytest.mark.slow
def test_a_wrong_marker_gets_one_line(file):
    lines = {
        "real_time=True": "there is no keyword 'real_time'; write realtime=",
        "colour='red'": "there is no keyword 'colour'; choose from maze, sim,",
        "image='x.hex'": "image= needs sim='avr'",
        "sim='phisics'": "there is no simulator 'phisics'; choose from ideal, physics, avr",
        "world='paper'": "the world must be",
        "'tabletop', 'physics'": "give one maze",
    }
    tests = (
        f"@pytest.mark.xagu({marker})\ndef test_{number}(xagu_port): pass\n"
        for number, marker in enumerate(lines)
    )
    path = file("import pytest\n" + "".join(tests), "test_theirs.py")
    command = [sys.executable, "-m", "pytest", "-q", path]
    said = subprocess.run(command, cwd=path.parent, capture_output=True, text=True).stdout
    errors = said.partition("short test summary")[0].splitlines()[2:-1]
    assert len(errors) == 2 * len(lines)  # each has a heading
    for error, line in zip(errors[1::2], lines.values(), strict=True):
        assert error.startswith(f"the xagu marker: {line}")
