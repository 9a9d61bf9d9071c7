"""The `xagu` command."""
