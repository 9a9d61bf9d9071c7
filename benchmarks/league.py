"""The time that a league of 30 learners' programs takes on three mazes, with two workers.

Name other mazes as arguments. The one random walker makes about half of the league's moves.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LESSON = Path(__file__).parents[1] / "examples/lesson"
MAZES = sys.argv[1:] or ["tabletop", "classroom", "contest"]
RIGHT_HAND = (LESSON / "2_right_hand_rule.py").read_text("utf-8")
STACK = (LESSON / "3_backtracking.py").read_text("utf-8")
THREE_LEFTS = "def turn_right():\n    repeat 3:\n        turn_left()\n\nwhile"
RECURSIVE = """\
def explore():
    paint_corner("yellow")
    for _ in range(4):
        if at_goal():
            done()
        if front_is_clear():
            move()
            if corner_color_is(BLANK):
                explore()
            turn_around()
            move()
            turn_around()
        turn_left()

explore()
"""
RANDOM = """\
import random

while not at_goal():
    random.choice([turn_left, turn_right, turn_around, at_goal])()
    if front_is_clear():
        move()
"""


def mirrored(source: str) -> str:
    """Swap left and right."""
    return "left".join(part.replace("left", "right") for part in source.split("right"))


# Each program, and how many pupils wrote it.
CLASS = {
    "right-hand": (RIGHT_HAND, 5),
    "left-hand": (mirrored(RIGHT_HAND), 3),
    "three-lefts": (RIGHT_HAND.replace("while", THREE_LEFTS), 3),
    "stack": (STACK, 4),
    "stack-left": (mirrored(STACK), 3),
    "recursive": (RECURSIVE, 2),
    "random": (RANDOM, 1),
    "hits-a-wall": ("while not at_goal():\n    move()\n", 1),
    "stops-short": ((LESSON / "1_until_the_wall.py").read_text("utf-8"), 2),
    "circles": (RIGHT_HAND.replace("turn_right()\n        move()", "turn_right()"), 1),
    "misspelt": (RIGHT_HAND.replace("turn_left", "turn_lfet"), 1),
    "not-called": (RIGHT_HAND.replace("at_goal()", "at_goal"), 1),
    "never-moves": (RIGHT_HAND.replace("turn_left()", "pass"), 1),
    "asks-once": ("clear = front_is_clear()\nwhile clear:\n    steps = 1\n", 1),
    "no-colon": (RIGHT_HAND.replace("else:", "else"), 1),
}


def write_class(folder: Path) -> None:
    """Write each pupil's program."""
    for name, (source, pupils) in CLASS.items():
        for number in range(1, pupils + 1):
            (folder / f"{name}-{number}.py").write_text(source, "utf-8")


def main() -> None:
    """Print the league, and then its time by the clock and on the processor."""
    with tempfile.TemporaryDirectory() as name:
        write_class(folder := Path(name))
        options = ["--program", name, "--journals", str(folder / "journals"), "--jobs", "2"]
        began_s = time.monotonic()
        subprocess.run([sys.executable, "-m", "xagu", "bench", *MAZES, *options], check=False)
    used, entries = os.times(), sum(pupils for _, pupils in CLASS.values())
    cpu_s = used.children_user + used.children_system
    print(f"\n{entries} programs on {len(MAZES)} mazes: {time.monotonic() - began_s:.1f} s")
    print(f"CPU, in all processes: {cpu_s:.1f} s")


if __name__ == "__main__":
    main()
