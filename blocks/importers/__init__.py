"""Translators from other products' workflow files to ours."""
