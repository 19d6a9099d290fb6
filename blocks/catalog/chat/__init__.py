"""Blocks that post to a chat."""
