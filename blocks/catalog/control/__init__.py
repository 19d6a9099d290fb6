"""Blocks that decide, repeat, wait and ask."""
