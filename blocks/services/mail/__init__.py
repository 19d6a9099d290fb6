"""Builds, sends and reads email. It needs no `Context`."""
