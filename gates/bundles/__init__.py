"""The evidence bundle: its format, and the checks that recompute it. Nothing here imports Django."""
