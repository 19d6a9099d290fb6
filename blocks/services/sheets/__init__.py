"""Rows in spreadsheets that people also use: what to change, and how to change only that."""
