"""`xagu solve`: solving a maze with no robot."""

from pathlib import Path
from typing import Annotated

import typer

from xagu.cli import options as opt
from xagu.cli.terminal import STATUS, out, print_json, print_picture, printable, say
from xagu.errors import BadInput
from xagu.files import write_atomically
from xagu.maze.check import why_no_path
from xagu.maze.svg import maze_svg
from xagu.maze.text_maze import DRAWING_KEY, MATRIX_KEY, maze_picture
from xagu.planning.planner import Outcome
from xagu.session import planners
from xagu.views.results import ending, solution_json, trace_key, trace_lines


def solve(
    maze_name: opt.MazeName,
    planner: opt.PlannerName = None,
    start: opt.Start = None,
    goal: opt.Goal = None,
    trace: Annotated[bool, typer.Option("--trace", help="List each push and pop.")] = False,
    svg: opt.Svg = None,
    force: opt.Force = False,
    seed: opt.Seed = 0,
    as_json: opt.AsJson = False,
) -> None:
    """Solve the maze, and print its drawing or JSON."""
    if trace and planner not in (None, "backtrack"):
        raise BadInput(f"--trace lists the backtracker's stack, and {planner} has none")
    maze = opt.load_maze(maze_name, start, goal)
    solution = planners.solve(maze, planner, seed)
    if svg:
        picture = maze_svg(
            printable(Path(maze_name).name), maze, solution.trail, solution.route or ()
        )
        write_atomically(svg, picture, overwrite=force, suffixes=[".svg"])
    steps = list(trace_lines(maze, solution.trail)) if trace else []
    reason = why_no_path(maze) if solution.outcome is Outcome.NO_PATH else ""
    if as_json:
        print_json(solution_json(maze.size, solution) | ({"trace": steps} if trace else {}))
    else:
        if steps:
            print("\n".join(steps), end="\n\n")
            if maze.obstacles is not None:
                out.print(trace_key(maze), style="dim", soft_wrap=False)
        print_picture(maze_picture(maze, solution.trail, solution.route or ()))
        out.print(DRAWING_KEY if maze.obstacles is None else MATRIX_KEY, style="dim")
    if solution.route is None or not as_json:
        say(ending(solution, reason), beside_json=as_json)
    raise typer.Exit(STATUS[solution.outcome])
