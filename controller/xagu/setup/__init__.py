"""Bringing a robot up: checking its wiring, and measuring what its profile cannot know."""
