"""Files as release 0.2.0 left them. They are never edited."""

from pathlib import Path

import pytest

from xagu.mission.journal import read_journal
from xagu.views.report.digest import digest

HERE = Path(__file__).parent / "0.2"


@pytest.mark.parametrize(("robot", "races"), [("elegoo-v4", 1), ("ukmarsbot", 3)])
def test_a_profile_still_drives_its_robot(xagu, robot, races):
    options = ("--sim", "physics", "--built-as", robot, "--races", races, "--json")
    report = xagu("run", "tabletop", "--robot", HERE / f"{robot}.toml", *options).json
    assert (report["outcome"], report["contacts"]) == ("arrived", 0)


@pytest.mark.parametrize(("name", "headline"), [("arrived", "Arrived"), ("lifted", "Fault")])
def test_a_journal_resumes_and_replays(xagu, name, headline):
    assert xagu("run", "--resume", HERE / f"{name}.jsonl").status == 0
    assert digest(read_journal(HERE / f"{name}.jsonl"))["ending"]["headline"] == headline


def test_a_journals_route_can_be_stored(xagu):
    assert "reached the goal" in xagu("store", HERE / "arrived.jsonl", "--sim", "physics").out
