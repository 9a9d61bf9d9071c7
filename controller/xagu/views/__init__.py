"""What users see. Views read mazes and events, and change nothing."""
