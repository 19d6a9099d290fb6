"""Sends a reply that may be too large to hold in memory."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from tempfile import SpooledTemporaryFile

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse

IN_MEMORY = 2**20
JSON = "application/json; charset=utf-8"


def json_stream(pieces: Iterable[str]) -> HttpResponseBase:
    """All is written out first, so that a failure is still told as one."""
    file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 (it is closed once it is sent)
    for piece in pieces:
        file.write(piece.encode())
    size = file.tell()
    file.seek(0)
    if size <= IN_MEMORY:
        with file:
            return HttpResponse(file.read(), content_type=JSON)

    async def chunks() -> AsyncIterator[bytes]:
        with file:
            while chunk := await asyncio.to_thread(file.read, IN_MEMORY):
                yield chunk

    return StreamingHttpResponse(chunks(), content_type=JSON, headers={"Content-Length": size})
