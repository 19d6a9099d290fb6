"""The places that files can be uploaded to."""
