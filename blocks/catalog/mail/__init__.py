"""Blocks that send and read mail."""
