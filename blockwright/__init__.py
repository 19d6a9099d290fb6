"""Settings, URLs, the command line and the client."""

from blockwright.client import ApiError, Client

__all__ = ["ApiError", "Client"]
