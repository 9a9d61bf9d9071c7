"""A simulated person, who starts a stored race and times it. Nothing is on the serial line."""

from typing import NamedTuple

from xagu_sim.board import PhysicalBoard

HAND_MM = 45
MOST_S = 600


class Solo(NamedTuple):
    seconds: float | None  # for which its wheels turned, if they did
    arrived: bool
    contacts: int


def wait(board: PhysicalBoard, seconds: float) -> None:
    until_s = board.now_s + seconds
    while board.now_s < until_s:
        board.advance(until_s)


def signal(board: PhysicalBoard, *, by_button: bool) -> None:
    world = board.world
    fronts = [m for n, m in zip(world.build.sensors, world.mountings, strict=True) if "front" in n]
    for held in (True, False):
        world.physics.button.down = held and by_button
        for mounting in fronts:
            mounting.card_mm = HAND_MM * (held and not by_button)
        wait(board, 0.5 * held)


def watch(board: PhysicalBoard, patience_s: float = 4) -> Solo:
    """Until its wheels have been still for that long."""
    first_s, last_s, began_s = None, board.now_s, board.now_s
    while board.now_s < min(last_s + patience_s, began_s + MOST_S):
        wait(board, 0.01)
        if any(abs(speed) > 1 for speed in board.world.wheel_speeds_mm_s):
            first_s, last_s = first_s or board.now_s, board.now_s
    arrived = board.true_cell in board.world.maze.goal
    return Solo(first_s and last_s - first_s, arrived, board.contacts)


def race_alone(board: PhysicalBoard, *, by_button: bool = False) -> Solo:
    board.put_at_start()
    board.reset()
    wait(board, 1)
    signal(board, by_button=by_button)
    return watch(board)
