"""`xagu mms`: one of Xagu's planners as a mouse in the mms simulator."""

import sys

import typer

from xagu.cli import options as opt
from xagu.cli.terminal import STATUS, err
from xagu.errors import BadInput
from xagu.maze.geometry import parse_cell
from xagu.mission.guard import guarded
from xagu.mms.client import MmsClient
from xagu.planning.planner import GaveUp, Outcome
from xagu.session.planners import planner_named
from xagu.views.results import LOOPED, count


def mms(planner: opt.PlannerName = None, goal: opt.Goal = None) -> None:
    """Speak mms's protocol on standard input and output until the run ends."""
    planner_type = guarded(planner_named(planner))
    client = MmsClient(sys.stdin, sys.stdout, [parse_cell(cell, "--goal") for cell in goal or ()])
    if not all(map(client.course.size.holds, client.course.goal)):
        raise BadInput(f"the goal is outside the {client.course.size} maze")
    try:
        err.print(f"Arrived: a route of {count(len(client.run(planner_type)) - 1, 'move')}.")
    except GaveUp as end:
        err.print(LOOPED if end.outcome is Outcome.LOOPED else end.reason or "No path.")
        raise typer.Exit(STATUS[end.outcome]) from end
