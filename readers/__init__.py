"""Users' files as typed rows. Nothing here imports Django."""
