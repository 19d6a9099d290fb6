"""Carries pictures and gestures between workers and pages."""
