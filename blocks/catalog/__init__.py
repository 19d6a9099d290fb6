"""The block types, a folder for each kind. No folder imports another."""
