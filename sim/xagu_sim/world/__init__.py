"""The physical world: a robot in a maze, known to the firmware only through its pins."""
