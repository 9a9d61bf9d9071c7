"""`--find-exit` in handmade mazes of 3x3 to 6x6. Usage: [RUNS [FIRST_SEED]]

First each robot makes RUNS runs in mazes with an exit. Then the robots take turns for ten times as
many runs, of which a quarter have no exit and some have open rooms.
"""

from functools import partial

from xagu.robot.loading import BUNDLED
from xagu_trials.exits import Score, afternoon, summary
from xagu_trials.owned import owned
from xagu_trials.runs import in_parallel, seeds_asked_for

ONE_SONAR = ["kit-one-sonar", "robot-05"]
ROBOTS = [owned(name) for name in [*BUNDLED, *ONE_SONAR]]


def mixed(seed: int) -> Score:
    return afternoon(ROBOTS[seed // 4 % len(ROBOTS)], seed, mixed=True)


if __name__ == "__main__":
    seeds = seeds_asked_for(100)
    for robot in ROBOTS:
        scores = in_parallel(partial(afternoon, robot), seeds)
        failed = [seed for seed, score in zip(seeds, scores, strict=True) if not score.arrived]
        print(f"{robot.name}: {summary(scores)}; failed: {failed[:5]}", flush=True)
    seeds = range(seeds.start, seeds.start + 10 * len(seeds))
    scores = in_parallel(mixed, seeds)
    wrong = [seed for seed, s in zip(seeds, scores, strict=True) if s.false_exits or s.wandered]
    print(f"mixed: {summary(scores)}; false or wandered: {wrong}")
