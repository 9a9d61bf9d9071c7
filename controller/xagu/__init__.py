"""Xagu, a micromouse controller: the laptop thinks in cells, the board in millimetres."""
