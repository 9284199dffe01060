"""Anchorgate's statistics, as pure functions over arrays. docs/statistics.md explains the methods."""
