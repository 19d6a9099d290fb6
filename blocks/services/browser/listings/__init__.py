"""Reads tables, grids and lists of cards whole, and finds a row in them."""
