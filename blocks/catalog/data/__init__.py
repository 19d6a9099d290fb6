"""Blocks that work on lists and values."""
