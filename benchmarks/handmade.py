"""Each bundled robot in handmade mazes, and in mazes with gaps. Usage: [RUNS [FIRST_SEED]]"""

from functools import partial

from xagu.robot.loading import BUNDLED, load_profile
from xagu.robot.profile import Profile
from xagu.session.simulation import WorldName
from xagu_trials.cardboard import Tally, summary
from xagu_trials.handmade import Conditions, attempt
from xagu_trials.runs import in_parallel, seeds_asked_for

CASES = {
    "cardboard, closed": Conditions(WorldName.CARDBOARD, gaps=False),
    "cardboard, with gaps": Conditions(WorldName.CARDBOARD),
    "handmade, closed": Conditions(gaps=False),
    "handmade, with gaps": Conditions(),
}


def tally(robot: Profile, conditions: Conditions, seed: int) -> Tally:
    return attempt(robot, conditions, seed).tally


if __name__ == "__main__":
    seeds = seeds_asked_for(100)
    for robot in map(load_profile, BUNDLED):
        for case, conditions in CASES.items():
            tallies = in_parallel(partial(tally, robot, conditions), seeds)
            failed = [seed for seed, each in zip(seeds, tallies, strict=True) if not each.arrived]
            print(f"{robot.name}, {case}: {summary(tallies)}; failed: {failed[:5]}", flush=True)
