"""Runs a user's program in a process of its own, and lets it steer the robot."""
