"""The measurements that a report works out from a journal, and reports of long journals."""

import csv
import json
import os
import tracemalloc
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from xagu.mission.journal import read_journal
from xagu.views import csv_export
from xagu.views.report.digest import digest
from xagu_trials.long_journal import lengthen

digesting = import_module("xagu.views.report.digest")  # its package has a function of that name
STORED = Path(__file__).parents[1] / "stored"
RACED = STORED / "0.3/raced.jsonl"  # by ukmarsbot, on racing lines


def table_of(xagu, journal, tmp_path):
    assert xagu("report", journal, tmp_path / "run.csv", "--force").status == 0
    return list(csv.DictReader((tmp_path / "run.csv").read_text("utf-8-sig").splitlines()))


def numbers(samples):
    return np.array([sample for sample in samples if not isinstance(sample[1], str)]).T


def edited(journal, tmp_path, change):
    records = [json.loads(line) for line in journal.read_text().splitlines()]
    for record in records:
        change(record)
    (path := tmp_path / "edited.jsonl").write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize(
    "journal", sorted(STORED.rglob("*.jsonl")), ids=lambda path: str(path.relative_to(STORED))
)
def test_a_stored_journal_gives_every_report_with_all_its_readings(xagu, tmp_path, journal):
    for ending in ("html", "svg"):
        assert xagu("report", journal, tmp_path / f"run.{ending}").status == 0
    recording, table = read_journal(journal), table_of(xagu, journal, tmp_path)
    rows = digest(recording)["rows"]
    sensor = next((name for name in rows if name.startswith("sensor")), "")
    readings = journal.read_text().count('"Readings"')
    samples = [t for t, value in rows.get(sensor, ()) if value != "link lost"]
    assert (len(samples), len(rows["poses"])) == (readings, journal.read_text().count('"moved",'))
    assert {float(row["time (s)"]) for row in table} >= {*samples, *(t for t, *_ in rows["poses"])}


def test_on_a_racing_line_the_errors_and_the_speed_are_those_of_the_line():
    rows = digest(read_journal(RACED))["rows"]
    race_s, duration_s = rows["races"][-1]
    at, commanded = numbers(rows["commanded"])
    racing = (at > race_s + 0.6) & (at < race_s + duration_s - 0.5)
    assert len(set(commanded[racing])) > 5
    assert np.abs(np.interp(at, *numbers(rows["speed"])) - commanded)[racing].mean() < 40
    assert set(at[racing]) <= set(numbers(rows["heading"])[0])
    assert np.abs(numbers(rows["heading"])[1]).max() < 8
    peaks = dict(rows["stray"])  # which the board measures by itself
    assert all(abs(mm) <= peaks[t] + 3 for t, mm in numbers(rows["lateral"]).T)


@pytest.mark.slow
@pytest.mark.parametrize("robot", ["kit", "basic", "elegoo-v4"])
def test_errors_are_those_of_the_true_track_and_no_turn_counts_as_one(xagu, tmp_path, robot):
    path = tmp_path / "run.jsonl"
    xagu("run", "tabletop", "--robot", robot, "--sim", "physics", "--journal", path)
    run = digest(read_journal(path))
    at, x, y, angle = np.array(run["rows"]["track"]).T
    way = np.round(angle / (np.pi / 2)) * np.pi / 2
    place = np.exp(-1j * way) * (x % run["cellMm"] + 1j * (y % run["cellMm"]))
    left_mm = (place - np.exp(-1j * way) * run["cellMm"] * (0.5 + 0.5j)).imag
    for name, truth, most in (("lateral", left_mm, 8), ("heading", np.degrees(angle - way), 2)):
        times, errors = numbers(run["rows"][name])
        assert len(times) > 30
        # A car's estimate can be far out until it hears a wall, so most samples must agree.
        true, large = np.interp(times, at, truth), np.abs(errors) > most
        assert np.median(np.abs(true - errors)) < most
        assert true[large] @ errors[large] >= 0  # to the same side
    assert np.abs(errors).max() < 12  # in degrees; a turn passes through every angle


def test_motor_volts_are_the_mean_between_readings_even_as_the_counters_wrap(xagu, tmp_path):
    def hold_volts(record):
        if (report := record.get("report", {})).get("type") == "Readings":
            sums = [round(volts * 50) * report["ticks"] for volts in (5.5, -2)]
            report["volt_ticks"] = [(total + 0x8000) % 0x10000 - 0x8000 for total in sums]

    table = table_of(xagu, edited(RACED, tmp_path, hold_volts), tmp_path)
    volts = {(row["left motor (V)"], row["right motor (V)"]) for row in table}
    assert volts == {("", ""), ("5.5", "-2.0")}


def test_the_ideal_board_is_given_no_volts_and_no_errors(xagu, tmp_path):
    xagu("run", "tabletop", "--fault", "lift@3", "--journal", tmp_path / "run.jsonl")
    table = table_of(xagu, tmp_path / "run.jsonl", tmp_path)
    unknown = [key for key in table[0] if "motor" in key or "error" in key]
    assert (len(unknown), {row[key] for row in table for key in unknown}) == (5, {""})


def test_text_from_a_journal_is_no_formula(xagu, tmp_path):
    journal = edited(RACED, tmp_path, lambda r: "phase" in r and r.update(phase='=1+1,"a"'))
    assert table_of(xagu, journal, tmp_path)[-1]["phase"] == '\'=1+1,"a"'


def test_damage_late_in_a_journal_leaves_the_earlier_table_as_it_was(xagu, tmp_path):
    journal = edited(RACED, tmp_path, lambda r: r["event"] == "ended" and r.update(t="late"))
    (table := tmp_path / "run.csv").write_text("earlier")
    assert "already exists" in xagu("report", journal, table).refusal
    assert "damaged" in xagu("report", journal, table, "--force").refusal
    assert (table.read_text(), [*tmp_path.glob("*draft")]) == ("earlier", [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_journal_that_windows_has_saved_again_gives_the_same_table(xagu, tmp_path, encoding):
    (path := tmp_path / "saved.jsonl").write_text(RACED.read_text(), encoding, newline="\r\n")
    assert table_of(xagu, path, tmp_path) == table_of(xagu, RACED, tmp_path)


def test_a_name_that_is_not_unicode_opens(xagu, tmp_path):
    journal = edited(RACED, tmp_path, lambda r: "phase" in r and r.update(phase="caf\udce9"))
    assert table_of(xagu, journal, tmp_path)[-1]["phase"] == "caf?"


def test_a_pipe_is_refused_as_it_cannot_be_read_twice(xagu, tmp_path):
    os.mkfifo(tmp_path / "pipe.jsonl")
    assert "not a file" in xagu("report", tmp_path / "pipe.jsonl").refusal


def test_a_table_is_the_same_in_whatever_pieces_it_is_written(xagu, tmp_path, monkeypatch):
    whole = table_of(xagu, RACED, tmp_path)
    monkeypatch.setattr(digesting, "EVENTS_AN_UPDATE", 7)
    monkeypatch.setattr(csv_export, "REORDER_S", 4)
    assert table_of(xagu, RACED, tmp_path) == whole


def test_a_long_run_keeps_the_extremes_of_its_samples_and_invents_none(monkeypatch):
    whole = digest(read_journal(RACED))
    monkeypatch.setattr(digesting, "LONG_RUN_S", 1)
    monkeypatch.setattr(digesting, "PLOT_INTERVALS", 10)
    monkeypatch.setattr(digesting, "EVENTS_AN_UPDATE", 20)
    thinned = digest(read_journal(RACED))
    assert "thinnedS" not in whole
    for name in ("speed", "lateral", "left volts", "sensor left"):
        before, after = whole["rows"][name], thinned["rows"][name]
        assert after == [sample for sample in before if sample in after]
        assert len(after) <= 33 < len(before)
        for interval in range(10):
            old, new = (
                [mm for t, mm in numbers(samples).T if t // thinned["thinnedS"] == interval] or [0]
                for samples in (before, after)
            )
            assert (min(new), max(new)) == (min(old), max(old))


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "svg", "html"])
def test_memory_does_not_grow_with_a_journals_readings(xagu, tmp_path, monkeypatch, ending):
    """The limits are scaled down with the journal. A replay keeps every move, so it gets none."""
    dropped = () if ending == "csv" else ("moved", "decided", "began")
    lap = edited(RACED, tmp_path, lambda r: r["event"] in dropped and r.update(event="other"))
    limits = {"EVENTS_AN_UPDATE": 200, "LONG_RUN_S": 1, "PLOT_INTERVALS": 10}
    for name, limit in (limits | {"MOST_TRACK_POINTS": 100}).items():
        monkeypatch.setattr(digesting, name, limit)
    monkeypatch.setattr(csv_export, "REORDER_S", 4)
    journal, peaks, sizes = tmp_path / "long.jsonl", [], []
    for seconds in (1, 30, 120):  # the first imports what a report needs
        lengthen(lap, journal, seconds)
        tracemalloc.start()
        status = xagu("report", journal, tmp_path / f"{seconds}.{ending}").status
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        sizes.append(journal.stat().st_size)
        assert status == 0
    assert peaks[2] - peaks[1] < 0.05 * (sizes[2] - sizes[1])
