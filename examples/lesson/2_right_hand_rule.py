"""Keep your right hand on the wall, and walk until you reach the goal."""

from xagu.karel import *

while not at_goal():
    if right_is_clear():
        turn_right()
        move()
    elif front_is_clear():
        move()
    else:
        turn_left()
print("I am in the goal.")
