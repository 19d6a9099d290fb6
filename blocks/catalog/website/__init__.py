"""Blocks that use a website in the browser."""
