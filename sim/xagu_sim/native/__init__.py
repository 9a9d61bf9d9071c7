"""The firmware's real core, compiled for this computer, in the physical world."""
