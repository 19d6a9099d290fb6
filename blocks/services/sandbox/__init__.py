"""Runs users' Python in Monty, an interpreter with no files, environment or sockets."""
