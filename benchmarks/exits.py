"""`--find-exit` in handmade mazes of 3x3 to 6x6. Usage: [RUNS [FIRST_SEED]]

The robots take turns. A quarter of each one's mazes have no exit, and some have open rooms.
"""

from xagu.robot.loading import BUNDLED
from xagu_trials.exits import Score, afternoon, summary
from xagu_trials.owned import owned
from xagu_trials.runs import in_parallel, seeds_asked_for

ROBOTS = [*BUNDLED, "kit-one-sonar", "robot-05"]


def robot_of(seed: int) -> str:
    return ROBOTS[seed // 4 % len(ROBOTS)]


def mixed(seed: int) -> Score:
    return afternoon(owned(robot_of(seed)), seed, mixed=True)


if __name__ == "__main__":
    seeds = seeds_asked_for(1024)
    scores = dict(zip(seeds, in_parallel(mixed, seeds), strict=True))
    for robot in ROBOTS:
        for has_exit, case in ((True, "with an exit"), (False, "with none")):
            own = [s for s in seeds if robot_of(s) == robot and (s % 4 != 3) == has_exit]
            print(f"{robot}, {case}: {summary([scores[seed] for seed in own])}")
    wrong = [n for n, s in scores.items() if s.false_exits or s.wandered or s.left_by_entrance]
    print(f"all: {summary([*scores.values()])}; false or wandered: {wrong}")
