"""Runs the real `anchorgate` command."""
