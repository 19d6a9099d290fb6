"""Queries on the databases that users connect."""
