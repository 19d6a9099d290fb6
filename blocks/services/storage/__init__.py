"""The places that files are kept in: connections' stores, and those of `file_upload`."""
