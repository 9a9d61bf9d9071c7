"""A reliable conversation with a board, over a port that loses bytes."""
