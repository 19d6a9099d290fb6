"""Imports Skyvern workflows."""
