"""The machinery that block types share. It takes options, never a block type."""
