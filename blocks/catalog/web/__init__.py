"""Blocks that call a web service."""
