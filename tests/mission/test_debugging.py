"""Stopping a user's planner in a debugger, or at a prompt of its own."""

import ctypes
import os
import pdb
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from samples import ELBOW, maze_of
from xagu import api

HANG_S = 1
PLANNER = """\
import pdb
from xagu.api import Planner
class P(Planner):
    def toward_goal(self, pose):
        if pose.cell == {cell}: {pause}
        return [max(self.known.exits(pose.cell))]
"""
PDB = "pdb.Pdb(readrc=False, nosigint=True).set_trace()"  # pytest takes over breakpoint()


@pytest.fixture(autouse=True)
def no_pending_exit():
    """Python 3.11 stalls a traced thread while a hung planner of an earlier test sleeps on.

    That planner has an exception pending, and the stall ends once any thread takes one.
    """
    with suppress(SystemExit):
        own = ctypes.c_ulong(threading.get_ident())
        ctypes.pythonapi.PyThreadState_SetAsyncExc(own, ctypes.py_object(SystemExit))
        time.sleep(0)


@pytest.fixture
def pausing(file, monkeypatch):
    monkeypatch.setattr("xagu.mission.guard.HANG_S", HANG_S)
    monkeypatch.setattr("xagu.mission.guard._Call._tracer", None)
    yield lambda pause, cell=(0, 1): file(PLANNER.format(pause=pause, cell=cell), "p.py")
    pdb.Pdb().clear_all_breaks()


@pytest.fixture
def typing(monkeypatch):
    """Answer prompts with these lines or errors, after doing `first` at the first of them."""

    def type_in(*lines, first=lambda: time.sleep(1.2 * HANG_S)):
        left = list(lines)

        def answer(prompt=""):
            if len(left) == len(lines):
                first()
            if isinstance(line := left.pop(0), type):
                raise line
            return line

        monkeypatch.setattr("builtins.input", answer)
        return left

    return type_in


@pytest.mark.parametrize("command", ["run", "solve"])
@pytest.mark.parametrize("pause", [PDB, "input()"])
def test_a_wait_at_a_prompt_is_no_hang(xagu, file, pausing, typing, command, pause):
    typing("continue")
    assert xagu(command, file(ELBOW), "--planner", pausing(pause), "--json").json["route"]


def test_a_breakpoint_that_is_set_in_pdb_holds_for_later_moves(xagu, file, pausing, typing):
    left = typing("b 6", "c", "p pose.cell", "c", first=lambda: None)
    said = xagu("solve", file(ELBOW), "--planner", pausing(PDB, cell=(0, 0)))
    assert (said.status, left) == (0, [])
    assert "Cell(x=0, y=1)" in said.err


@pytest.mark.parametrize("key", ["quit", KeyboardInterrupt])
def test_quitting_the_debugger_interrupts_the_run(xagu, file, pausing, typing, key):
    typing(key, first=lambda: None)
    assert xagu("run", file(ELBOW), "--planner", pausing(PDB)).status == 130


@pytest.mark.parametrize(
    ("pause", "keys", "words"),
    [
        (PDB, [EOFError], "stopped for a debugger; remove its breakpoint()"),
        ("input(); __import__('time').sleep(9)", [""], "hung"),
        ("exec('while 1:\\n try: input()\\n except EOFError: pass')", [EOFError] * 999, "hung"),
    ],
    ids=["nobody there", "hang after a prompt", "asking for ever"],
)
def test_a_prompt_excuses_no_hang(xagu, file, pausing, typing, pause, keys, words):
    typing(*keys, first=lambda: None)
    assert words in xagu("run", file(ELBOW), "--planner", pausing(pause)).err


def test_a_debugger_that_stops_the_whole_program_sees_the_planner_and_no_hang(pausing):
    planner, lines = pausing("pass"), []

    def tracer(frame, event, argument):
        if frame.f_code.co_name == "toward_goal" and frame.f_code.co_filename == str(planner):
            lines.append(frame.f_lineno)
            time.sleep(1.2 * HANG_S * (len(lines) == 1))

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        solution = api.solve(maze_of(ELBOW), planner)
    finally:
        sys.settrace(before)
    assert (solution.outcome, lines) == ("arrived", [4, 4])


@pytest.mark.xagu(maze_of(ELBOW), sim="physics", robot="ukmarsbot")
def test_a_robot_stands_still_through_a_long_pause_and_then_goes_on(xagu_port, pausing, typing):
    port, places = xagu_port.simulated, []

    def think_for_a_minute():
        until_s = port.now() + 60
        places.append(port.board.world.place)
        while port.now() < until_s:
            port.read(until_s - port.now())
        places.append(port.board.world.place)

    typing("continue", first=think_for_a_minute)
    result = api.run(xagu_port, planner=pausing(PDB))
    assert (result.fault, result.outcome, xagu_port.contacts) == (None, "arrived", 0)
    assert abs(places[1] - places[0]) < 3


@pytest.mark.posix
@pytest.mark.slow
def test_the_live_view_lends_the_terminal_to_pdb(file, pausing):
    import pty

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "xagu", "run", file(ELBOW), "--pace", "99"]
    command += ["--planner", pausing("breakpoint()")]
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}

    def read_until(words):
        shown = b""
        while words not in shown:
            shown += os.read(ours, 4096)
        return shown

    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, **terminal, env=environment, start_new_session=True) as run:
        os.close(theirs)
        read_until(b"(Pdb) ")
        os.write(ours, b"p 6 * 7\n")  # a space would stop the robot, if Xagu were listening
        shown = read_until(b"(Pdb) ")
        os.write(ours, b"c\n")
        read_until(b"Arrived")
    os.close(ours)
    assert run.returncode == 0
    assert b"p 6 * 7\r\n" in shown
    assert b"42" in shown
    assert b"link ok" not in shown
