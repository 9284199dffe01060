"""Rules over plain values. Nothing here imports Django."""
