"""Blocks that read, write and upload files."""
