"""A browser that a person watches, drives or records in."""
