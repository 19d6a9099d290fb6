"""Conversations with a model, through pydantic-ai, and calls to MCP servers."""
