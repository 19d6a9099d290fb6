"""The pages for signing in, credentials and settings."""
