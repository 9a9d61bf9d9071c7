"""Robot profiles: what a robot is made of, and what its board must be told."""
