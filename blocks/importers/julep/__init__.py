"""Imports Julep tasks."""
