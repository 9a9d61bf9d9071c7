"""Go on into new cells. When there is none, go back the way that you came."""

from xagu.karel import *


def cell_ahead():
    """Return the cell in front of the robot."""
    x, y = position_here()
    if facing_north():
        return x, y + 1
    if facing_east():
        return x + 1, y
    if facing_south():
        return x, y - 1
    return x - 1, y


def face_a_new_cell():
    """Turn until the way ahead leads to a new cell. Return False if no way does."""
    for _ in range(4):
        if cell_ahead() not in visited and front_is_clear():
            return True
        turn_right()
    return False


visited = []
stack = []  # the way back to the start
while not at_goal():
    visited.append(position_here())
    if face_a_new_cell():
        paint_corner("yellow")
        stack.append(position_here())
    elif stack:
        paint_corner("gray")
        back = stack.pop()
        while cell_ahead() != back:
            turn_right()
    else:
        print("There is no way to the goal.")
        done()
    move()
    print("The stack holds", len(stack), "cells.")
