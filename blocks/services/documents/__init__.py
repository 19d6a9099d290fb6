"""Reads and writes the files that people have."""
