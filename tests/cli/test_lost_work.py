"""Nothing that a user has made, or a robot has found, is lost under default settings."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import pytest

from samples import KIT
from xagu.errors import BadInput
from xagu.maze.formats import Format, dump, load
from xagu.maze.walls import Wall
from xagu.mission.journal import read_journal
from xagu.robot.loading import load_profile
from xagu.session.recording import JournalWriter, header_for
from xagu.session.target import Target

FAILS_LATE = """
from xagu.api import Planner
class P(Planner):
    def toward_goal(self, pose):
        return [pose.cell.step(pose.heading)] if pose.cell.y == 0 else 1 / 0
"""


def known_sides(walls):
    return [side for side in walls.inner_sides() if walls[side] is not Wall.UNKNOWN]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "trouble",
    [
        ("--sim", "physics", "--speed", 1.5, "--race"),
        ("--fault", "lift@3", "--race"),
        ("other.txt", "--fault", "reset@40", "--resume"),
    ],
)
def test_a_failed_race_leaves_the_proved_route(xagu, trouble, tmp_path):
    journal = tmp_path / "k.jsonl"
    xagu("run", "contest", "--robot", "ukmarsbot", "--planner", "flood", "--journal", journal)
    before = read_journal(journal).mapped.walls
    other = load("contest")
    other.walls[other.start.cell, other.start.heading] = Wall.CLOSED
    (tmp_path / "other.txt").write_bytes(dump(other, Format.DRAWING))
    failed = xagu("run", *trouble, journal, "--journal", journal, "--save-map", "m.txt")
    assert failed.status in (1, 3)
    for after in (read_journal(journal).mapped.walls, load("m.txt").walls):
        assert all(after[side] is before[side] for side in known_sides(before))
    assert xagu("run", "contest", "--race", journal).status == 0


@pytest.mark.parametrize("at_s", [20, 35, 50])
def test_a_lost_robots_map_has_no_bad_walls(xagu, at_s):
    assert xagu("run", "--fault", f"lift@{at_s}", "--save-map", "m.txt").status == 3
    saved, true = load("m.txt").walls, load("classroom").walls
    assert known_sides(saved)
    assert all(saved[side] is true[side] for side in known_sides(saved))


@pytest.mark.parametrize("command", [["calibrate"], ["check", "-y", "--miswire", "swapped-motors"]])
@pytest.mark.slow
def test_a_rehearsal_saves_only_when_told_and_never_to_a_read_only_file(xagu, tmp_path, command):
    path = tmp_path / "robot.toml"
    xagu("init", path)
    before, command = path.read_text(), [*command, "--robot", path, "--sim", "physics"]
    assert "--save" in xagu(*command).out
    path.chmod(0o444)
    assert "read-only" in xagu(*command, "--save").refusal
    assert (path.read_text(), list(tmp_path.iterdir())) == (before, [path])
    path.chmod(0o644)
    assert xagu(*command, "--save").status == 0
    assert path.read_text() != before


@pytest.mark.slow
def test_calibrate_saves_the_cell_that_it_measured_in(xagu):
    xagu("init", "robot.toml")
    xagu("calibrate", "--robot", "robot.toml", "--sim", "physics", "--cell", 280, "--save")
    assert load_profile("robot.toml").maze.cell_mm == 280


@pytest.mark.parametrize("force", [[], ["--force"]])
@pytest.mark.parametrize(
    "command",
    [
        "report a.jsonl b.jsonl",
        "report a.jsonl a.jsonl",
        "report a.jsonl robot.toml",
        "run tabletop --save-map b.jsonl",
        "run tabletop --journal robot.toml",
        "solve tabletop --svg maze.txt",
        "maze sheet maze.txt maze.txt",
        "maze convert maze.txt b.jsonl --to num",
        "init maze.txt",
    ],
)
def test_no_file_is_replaced_by_another_kind(xagu, tmp_path, command, force):
    for making in (
        "init robot.toml",
        "maze new maze.txt",
        *(f"run tabletop --journal {n}.jsonl" for n in "ab"),
    ):
        xagu(*making.split())
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "--force" not in xagu(*command.split(), *force).refusal
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "command",
    [
        "report a.jsonl new.pdf",
        "run tabletop --save-map new.maz",
        "run tabletop --journal new.csv",
        "solve tabletop --svg new.PNG",
        "maze show tabletop --svg new.html",
        "maze sheet tabletop new.svg",
        "maze convert tabletop new.csv --to num",
        "bench tabletop --csv new.xlsx",
        "wiring --robot kit new.pdf",
        "init new.py",
    ],
)
def test_no_file_is_written_with_the_ending_of_another_kind(xagu, tmp_path, command):
    xagu("run", "tabletop", "--journal", "a.jsonl")
    assert "end the name with ." in xagu(*command.split()).refusal
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_a_run_can_be_repeated_with_force(xagu, tmp_path):
    command = ("run", "tabletop", "--journal", "a.jsonl", "--save-map", "m.txt")
    assert xagu(*command).status == 0
    assert "--force" in xagu(*command).refusal
    assert xagu(*command, "--force").status == 0
    assert (tmp_path / "a.jsonl").read_text().count('"event":"run"') == 1


@pytest.mark.parametrize("option", ["--save-map", "--journal"])
@pytest.mark.parametrize("target", ["locked/m", "missing/m", "locked"])
def test_an_unwritable_target_is_refused_before_the_port_is_opened(
    xagu, tmp_path, monkeypatch, option, target
):
    def refuse(path):  # permissions would not stop root
        raise PermissionError(13, "Permission denied")

    (tmp_path / "locked").mkdir()
    monkeypatch.setattr("pathlib.Path.touch", refuse)
    on_port = ("run", "tabletop", "--robot", "kit", "--port", "no-such-port")
    assert target.partition("/")[0] in xagu(*on_port, option, target).refusal


def test_the_map_and_the_ending_are_saved_when_a_planner_raises(xagu, file, tmp_path):
    planner = f"{file(FAILS_LATE, 'p.py')}:P"
    xagu("run", "tabletop", "--planner", planner, "--save-map", "m.txt", "--journal", "j.jsonl")
    assert known_sides(load("m.txt").walls)
    assert "ZeroDivisionError" in read_journal(tmp_path / "j.jsonl").last_event["fault"]


@pytest.mark.posix
@pytest.mark.parametrize("hangs_up", [True, False])
def test_the_map_is_saved_when_the_terminal_closes(tmp_path, hangs_up):
    import fcntl
    import termios

    keyboard, terminal = os.openpty()
    os.set_blocking(keyboard, False)
    journal = tmp_path / "j.jsonl"
    command = [sys.executable, "-m", "xagu", "run", "--pace", "2", "--save-map", "m.txt"]
    with subprocess.Popen(
        [*command, "--journal", journal],
        stdin=terminal,
        stdout=terminal,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: hangs_up and fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    ) as host:
        while host.poll() is None and not (journal.exists() and '"moved"' in journal.read_text()):
            time.sleep(0.02)
            with suppress(BlockingIOError):
                os.read(keyboard, 65536)
        os.close(keyboard)
        assert b"Traceback" not in host.stderr.read()
    assert host.returncode == 130
    assert known_sides(load("m.txt").walls)


def test_runs_at_once_never_share_a_journal():
    maze = load("tabletop")
    header = header_for(Target(), KIT, "flood", "tabletop", maze, maze)
    with ExitStack() as running:
        writers = [JournalWriter(None, header) for _ in range(3)]
        for writer in writers:
            running.enter_context(writer(None))
        assert len({writer.path for writer in writers}) == 3
        path = writers[0].path
        for second in (
            JournalWriter(path, header, source=path),
            JournalWriter(path, header, force=True),
        ):
            with pytest.raises(BadInput, match="another run is writing"):
                second(None)
        assert json.loads(path.read_text())["event"] == "run"


def test_a_lift_in_the_race_leaves_the_map_that_it_came_home_by(xagu):
    xagu("maze", "new", "m.txt", "--kind", "loops", "--size", "4x3", "--seed", 1)
    options = "run", "m.txt", "--sim", "physics"
    race_from_s = xagu(*options, "--json").json["robot_seconds"]["explore"]
    lifted = xagu(*options, "--fault", f"lift@{race_from_s + 4}", "--journal", "k.jsonl")
    assert "it was lifted" in lifted.err and "--race k.jsonl" in lifted.out
    assert xagu(*options, "--race", "k.jsonl").status == 0
