"""Drive forward until there is a wall, and count the cells."""

from xagu.karel import *

cells = 0
while front_is_clear():
    move()
    cells = cells + 1
print("I drove", cells, "cells.")
