"""A board that moves whole cells and never errs, but speaks the same bytes as the firmware."""
