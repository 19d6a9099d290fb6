"""Reads invoices: the e-invoice XML if there is one, else the printed page."""
