"""Files as release 0.4.0 left them, the last with journals of format 1. They are never edited."""

from pathlib import Path

import pytest

from xagu.maze.formats import load
from xagu.mission.journal import read_journal
from xagu.views.report.digest import digest

HERE = Path(__file__).parent / "0.4"


@pytest.mark.parametrize("robot", ["basic", "elegoo-v4"])
def test_a_calibrated_profile_still_drives_its_robot(xagu, robot):
    options = ("--sim", "physics", "--built-as", robot, "--json")
    report = xagu("run", "tabletop", "--robot", HERE / f"{robot}.toml", *options).json
    assert (report["outcome"], report["contacts"]) == ("arrived", 0)


def test_a_journal_gives_its_map_races_and_replays(xagu):
    recording = read_journal(HERE / "raced.jsonl")
    assert recording.mapped == load(HERE / "map.txt")
    assert digest(recording)["ending"]["headline"] == "Arrived"
    assert xagu("run", "--race", HERE / "raced.jsonl").status == 0
