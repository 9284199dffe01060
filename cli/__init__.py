"""The `anchorgate` command."""
