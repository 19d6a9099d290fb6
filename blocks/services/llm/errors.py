"""Apart from the model's library, which is slow to import."""

from blocks.errors import BlockError


class RequestRefusedError(BlockError):
    """The server did not accept the request as it was written."""
