"""The bytes between host and board. Nothing here does I/O."""
