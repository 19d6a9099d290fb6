"""Whole workflows, seen with the installed block types: their tree, checks and schema."""
