"""Imports CARL chains."""
