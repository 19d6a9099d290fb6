"""Databases, and queries on them."""
