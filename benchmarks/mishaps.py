"""Runs with one mishap each: what they claim, and what they blame. Usage: [RUNS [FIRST_SEED]]"""

from collections import Counter, defaultdict
from functools import partial

from xagu.errors import Cause
from xagu_trials.mishaps import FIXED_SENSORS, ONE_SONAR, Verdict, suffer
from xagu_trials.runs import in_parallel, seeds_asked_for


def print_table(verdicts: list[Verdict]) -> None:
    """Print a row for each mishap, with a column for each cause that was given first."""
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for verdict in verdicts:
        if verdict.happened:
            rows[verdict.mishap].update(["runs", verdict.ending])
    given = [cause for cause in Cause if any(row[cause] for row in rows.values())]
    columns = ["runs", "arrived", "false claim", "untellable", *given]
    print("| mishap |", " | ".join(columns), "|")
    print("| --- " * (len(columns) + 1) + "|")
    for mishap, row in rows.items():
        print(f"| {mishap} |", " | ".join(str(row[column] or "") for column in columns), "|")

    faults = [verdict for verdict in verdicts if verdict.happened and verdict.result.causes]
    right = sum(verdict.result.causes[0] is verdict.cause for verdict in faults)
    among = sum(verdict.cause in verdict.result.causes[:2] for verdict in faults)
    print(f"of {len(faults)} faults, the true cause is first in {right}, and by second in {among}")
    print("found itself again, and arrived:", sum(v.found_itself for v in verdicts))
    print("ended before its mishap:", sum(not verdict.happened for verdict in verdicts))
    print("seeds of false claims:", [v.seed for v in verdicts if v.ending == "false claim"])


if __name__ == "__main__":
    for fleet in (FIXED_SENSORS, ONE_SONAR):
        print(f"\n{', '.join(fleet.robots)}, in {fleet.side}x{fleet.side} mazes\n")
        print_table(in_parallel(partial(suffer, fleet=fleet), seeds_asked_for(1500)))
