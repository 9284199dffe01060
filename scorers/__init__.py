"""Scorers, evaluations, runs and their results."""
