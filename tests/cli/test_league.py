"""`bench` with a folder of planners."""

import csv
import subprocess
import sys

import pytest

from samples import PUPILS


@pytest.fixture
def pupils(tmp_path):
    (folder := tmp_path / "class").mkdir()
    for name, source in PUPILS.items():
        (folder / name).write_text(source)
    return folder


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


def test_a_file_may_have_a_bundled_planners_name_and_its_prints_are_not_shown(file):
    folder = file(PUPILS["ane.py"] + "print('chatter')\n", "flood.py").parent
    command = [sys.executable, "-m", "xagu", "bench", "tabletop", "--planner", folder]
    said = subprocess.check_output([*command, "--planner", "flood"], stderr=subprocess.STDOUT)
    assert (said.count(b"flood"), b"chatter" in said) == (2, False)


def test_what_is_refused(xagu, pupils, file, tmp_path):
    assert "already exists" in xagu("bench", "tabletop", "--csv", file("mine", "a.csv")).refusal
    assert "holds no planners" in xagu("bench", "tabletop", "--planner", tmp_path).refusal
    assert "goes after --planner" in xagu("bench", pupils).refusal
    two = file(PUPILS["ane.py"] + "class Other(Planner): pass\n", "two.py")
    assert "Mouse and Other" in xagu("run", "--planner", two).refusal
    assert xagu("run", "tabletop", "--planner", pupils / "ane.py").status == 0
