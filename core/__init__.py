"""Errors, hashing, database guards and other shared ground."""
