"""Simulated robots. They stand behind a port, and the host cannot tell them from real ones."""
