import csv
import json
import os
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from xagu.errors import BadInput
from xagu.maze.formats import load
from xagu.maze.walls import Wall
from xagu.mission.journal import MAX_FILE_BYTES, Journal, Opening, read_journal


@pytest.fixture
def crashed(xagu, tmp_path):
    path = tmp_path / "run.jsonl"
    result = xagu("run", "--robot", "ukmarsbot", "--fault", "reset@50", "--journal", path)
    assert result.status == 3
    assert f"--resume {path}" in result.out
    return path


def test_it_holds_all_that_was_sensed_sent_and_decided(crashed):
    records = [json.loads(line) for line in crashed.read_text().splitlines()]
    assert (records[0]["event"], records[0]["format"]) == ("run", 2)
    assert {"sent", "heard", "decided", "mapped", "moved"} <= {r["event"] for r in records}
    assert "power supply" in records[-1]["fault"]


def test_the_map_survives_a_reset(xagu, crashed):
    recording, maze = read_journal(crashed), load("classroom")
    known = [s for s in maze.walls.inner_sides() if recording.mapped.walls[s] is not Wall.UNKNOWN]
    assert len(known) > 50
    assert all(recording.mapped.walls[side] is maze.walls[side] for side in known)
    assert recording.header.robot.name == "ukmarsbot"
    fresh, resumed = xagu("run", "--json").json, xagu("run", "--resume", crashed, "--json").json
    assert resumed["outcome"] == "arrived"
    assert len(resumed["trail"]) < len(fresh["trail"])


@pytest.mark.slow
def test_it_opens_however_its_end_is_torn(crashed):
    data = crashed.read_bytes()
    for length in range(data.index(b"\n"), len(data), 997):
        crashed.write_bytes(data[:length])
        assert read_journal(crashed).mapped.size == (10, 8)


def test_a_torn_journal_can_be_continued_and_is_only_added_to(xagu, crashed):
    torn = crashed.read_bytes()[:-9]
    crashed.write_bytes(torn)
    assert "already exists" in xagu("run", "--journal", crashed).refusal
    assert xagu("run", "--resume", crashed, "--journal", crashed).status == 0
    assert crashed.read_bytes().startswith(torn)
    assert read_journal(crashed).last_event["outcome"] == "arrived"


def test_the_map_of_another_maze_is_refused(xagu, crashed, tmp_path):
    xagu("maze", "new", tmp_path / "other.txt", "--size", "10x8", "--seed", 5)
    assert "is not of other.txt" in xagu("run", tmp_path / "other.txt", "--resume", crashed).refusal
    assert "10x8" in xagu("run", "tabletop", "--resume", crashed).refusal


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"format":2', '"format":3', "newer Xagu"),
        ('{"event":"run"', "hello", "not a Xagu journal"),
        ('"event":"sent"', "", "line 2 is damaged"),
        ('"cell":[0,0]', '"cell":[0,99]', "names no wall"),
    ],
)
def test_a_bad_journal_is_refused_with_its_cause(xagu, crashed, old, new, words):
    crashed.write_text(crashed.read_text().replace(old, new, 1))
    assert words in xagu("run", "--resume", crashed).refusal


def test_on_windows_a_journal_in_use_is_locked_only_where_nobody_reads(crashed, monkeypatch):
    header, locked = read_journal(crashed).header, set()

    def locking(descriptor, mode, count):
        first = os.lseek(descriptor, 0, os.SEEK_CUR)
        if first in locked:
            raise PermissionError(13, "Permission denied")
        locked.update(range(first, first + count))

    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK=2))
    monkeypatch.setattr("xagu.mission.journal.sys", SimpleNamespace(platform="win32"))
    path = crashed.with_name("new.jsonl")
    with closing(Journal(path, header, Opening.NEW)):
        with pytest.raises(BadInput, match="another run is writing"):
            Journal(path, header, Opening.APPEND)
        # Windows fails a read if any of the bytes that it asks for is locked.
        assert min(locked) > MAX_FILE_BYTES + 1
        assert read_journal(path).header == header


@pytest.mark.parametrize(("robot", "unit"), [("kit", "mm"), ("ukmarsbot", "")])
def test_its_telemetry_has_a_row_for_each_sample(xagu, tmp_path, robot, unit):
    path, table = tmp_path / "run.jsonl", tmp_path / "run.csv"
    xagu("run", "tabletop", "--sim", "physics", "--robot", robot, "--journal", path)
    assert xagu("report", path, table).status == 0
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    recording = read_journal(path)
    readings = [e for e in recording.events if e.get("report", {}).get("type") == "Readings"]
    times = [float(row["time (s)"]) for row in rows]
    assert times == sorted(set(times)) and len(rows) >= len(readings) > 50
    assert [rows[-1][key] for key in ("phase", "x (cells)", "y (cells)")] == ["racing", "3", "2"]
    assert 100 < max(float(row["speed (mm/s)"] or 0) for row in rows) < 3000
    left = next(key for key in rows[0] if key.startswith(f"sensor left ({unit}"))
    first = next(float(row[left]) for row in rows if row[left])
    assert first == pytest.approx(59, abs=8) if unit else first > 0
