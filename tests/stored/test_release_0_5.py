"""Files as release 0.5.0 left them, the first with journals of format 2. They are never edited."""

from pathlib import Path

from xagu.maze.formats import load
from xagu.mission.journal import read_journal
from xagu.views.report.digest import digest

HERE = Path(__file__).parent / "0.5"


def test_the_journal_of_a_search_for_the_exit_gives_its_map_races_and_replays(xagu):
    recording = read_journal(HERE / "exit.jsonl")
    assert recording.mapped == load(HERE / "map.txt")
    assert digest(recording)["ending"]["headline"] == "Arrived"
    assert xagu("run", "--race", HERE / "exit.jsonl").status == 0
