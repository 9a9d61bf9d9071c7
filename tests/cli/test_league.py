"""`bench` with a folder of planners."""

import csv
import select
import shlex
import socket
import subprocess
import sys
from multiprocessing import active_children
from multiprocessing.connection import wait

import pytest

from samples import PUPILS
from xagu.mission.journal import read_journal


@pytest.fixture
def pupils(tmp_path):
    (folder := tmp_path / "class").mkdir()
    for name, source in PUPILS.items():
        (folder / name).write_text(source)
    return folder


@pytest.mark.slow
def test_each_file_is_ranked_and_a_bad_one_loses_only_its_own_entry(xagu, pupils, monkeypatch):
    monkeypatch.setattr("xagu.mission.guard.HANG_S", 1.5)
    hangs = "from xagu.api import Planner\nclass Mouse(Planner):\n def toward_goal(self, pose):\n  "
    (pupils / "hangs.py").write_text(hangs + "while True: pass")
    (pupils / "freezes.py").write_text(hangs + "9 ** 9 ** 9 ** 9")
    (pupils / "ane.py").rename(pupils / "ane.py.txt")
    (pupils / "_shared.py").write_text("")
    table, journals = pupils.parent / "league.csv", pupils.parent / "journals"
    result = xagu("bench", "tabletop", "--planner", pupils, "--csv", table, "--journals", journals)
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["entry"]: row for row in csv.DictReader(file)}

    assert result.status == 3
    assert [(name, row["rank"], row["arrived"]) for name, row in rows.items()] == [
        ("'=1+1<b>", "1", "1"),
        ("ane", "1", "1"),
        *((name, "3", "0") for name in ("broken", "freezes", "hangs", "quits")),
    ]
    troubles = {"broken": "SyntaxError", "freezes": "froze", "hangs": "line 4", "quits": "ended it"}
    assert all(words in rows[name]["first trouble"] for name, words in troubles.items())
    assert [line.split()[1] for line in result.out.splitlines() if line.startswith("   1")] == [
        "=1+1<b>",
        "ane",
    ]
    assert all(f"\n{name}: " in "\n" + result.out for name in troubles)
    assert xagu("report", next(journals.glob("*-ane-tabletop.jsonl"))).status == 0


@pytest.mark.slow
def test_a_file_may_have_a_bundled_planners_name_and_its_prints_are_not_shown(file):
    folder = file(PUPILS["ane.py"] + "print('chatter')\n", "flood.py").parent
    command = [sys.executable, "-m", "xagu", "bench", "tabletop", "--planner", folder]
    said = subprocess.check_output([*command, "--planner", "flood"], stderr=subprocess.STDOUT)
    assert (said.count(b"flood"), b"chatter" in said) == (2, False)


def test_a_league_with_bad_input_is_refused(xagu, pupils, file, tmp_path):
    assert "already exists" in xagu("bench", "tabletop", "--csv", file("mine", "a.csv")).refusal
    assert "holds no planners" in xagu("bench", "tabletop", "--planner", tmp_path).refusal
    assert "goes after --planner" in xagu("bench", pupils).refusal
    two = file(PUPILS["ane.py"] + "class Other(Planner): pass\n", "two.py")
    assert "Mouse and Other" in xagu("run", "--planner", two).refusal
    assert xagu("run", "tabletop", "--planner", pupils / "ane.py").status == 0


OPENS_A_PORT = {
    "connects.py": "from xagu.api import *\nwith connect(PORT, 'tabletop', robot='kit'): pass",
    "runs.py": "from xagu.api import run\nrun(PORT, 'tabletop', robot='kit')",
    "starts.py": """import subprocess, sys
command = [sys.executable, '-m', 'xagu', 'run', 'tabletop', '--robot', 'kit', '--port', PORT]
raise ValueError(subprocess.run(command, capture_output=True).stderr)""",
}


@pytest.mark.parametrize("way", ["folder", "file", "program"])
@pytest.mark.slow
def test_no_entry_can_open_a_real_port(xagu, file, tmp_path, way):
    with socket.create_server(("127.0.0.1", 0)) as robot:
        port = f"socket://127.0.0.1:{robot.getsockname()[1]}"
        files = [file(f"PORT = {port!r}\n{code}", name) for name, code in OPENS_A_PORT.items()]
        entry = {
            "folder": ("--planner", tmp_path),
            "file": ("--planner", files[0]),
            "program": ("--algorithm", shlex.join([sys.executable, str(files[0])])),
        }[way]
        result = xagu("bench", "tabletop", *entry)
        assert select.select([robot], [], [], 0)[0] == []
    assert (result.out + result.err).count("no real port") >= (3 if way == "folder" else 1)
    assert "no real port" not in xagu("run", "tabletop", "--robot", "kit", "--port", "none").err


@pytest.mark.parametrize("as_json", [False, True])
def test_ctrl_c_keeps_every_run_that_had_finished(xagu, file, tmp_path, monkeypatch, as_json):
    file("import time; time.sleep(600)", "a_slow.py")
    file(PUPILS["ane.py"], "quick.py")
    ended = []

    def wait_for_one_run(pipes):
        if ended:
            raise KeyboardInterrupt
        ended.extend(wait(pipes))
        return ended

    monkeypatch.setattr("xagu.session.bench.wait", wait_for_one_run)
    table, journals = tmp_path / "league.csv", tmp_path / "journals"
    options = ["--csv", table, "--journals", journals, "--jobs", 2, *["--json"] * as_json]
    result = xagu("bench", "tabletop", "--planner", tmp_path, *options)
    assert (result.status, "1 of 2 runs" in result.err) == (130, True)
    assert "quick" in result.out and '"1","quick","1","1"' in table.read_text("utf-8-sig")
    assert read_journal(next(journals.glob("*quick*"))).last_event["outcome"] == "arrived"
    assert active_children() == []


def test_a_planners_file_does_not_see_xagus_arguments(xagu, file, monkeypatch):
    monkeypatch.setattr("sys.argv", ["xagu", "solve", "tabletop"])
    script = file("import sys\nassert len(sys.argv) == 1", "script.py")
    assert "has no subclass" in xagu("solve", "tabletop", "--planner", script).refusal
