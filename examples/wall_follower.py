"""Keep a hand on the right wall. For a real robot: python wall_follower.py PORT PROFILE MAZE"""

import sys

from xagu.api import connect

where, profile, maze = [*(sys.argv[1:] or ["ideal"]), None, None][:3]
with connect(where, maze, robot=profile) as robot:
    while not robot.at_goal:
        if not robot.wall("right"):
            robot.turn("right")
        while robot.wall("front"):
            robot.turn("left")
        robot.move()
    print("Reached", robot.cell)
