"""Planners: observations in, the next step out. No I/O, no clock, and never the true maze."""

from xagu.planning.backtrack import Backtrack
from xagu.planning.flood import Flood
from xagu.planning.follower import LeftHand, RightHand
from xagu.planning.planner import Planner

PLANNERS: dict[str, type[Planner]] = {
    "backtrack": Backtrack,
    "right-hand": RightHand,
    "left-hand": LeftHand,
    "flood": Flood,
}
