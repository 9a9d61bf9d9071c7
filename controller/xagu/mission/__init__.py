"""A run: explore, come home, race."""
