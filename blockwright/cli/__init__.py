"""The `blockwright` command."""
