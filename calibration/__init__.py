"""Anchors, mappings, reviews, drift and judge state."""
