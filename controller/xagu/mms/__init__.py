"""The text protocol of the mms simulator, from both ends."""
