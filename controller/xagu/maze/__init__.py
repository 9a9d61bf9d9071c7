"""Cells, walls and mazes, and the files that hold them."""
