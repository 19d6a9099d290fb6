"""The pages around the editor."""
