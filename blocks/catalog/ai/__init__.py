"""Blocks that ask a model or call a tool."""
