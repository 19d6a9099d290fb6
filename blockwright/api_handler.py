"""Serves the API, and the live browser, from lasting threads.

Django's own handler gives each request a new thread, and so a new database connection, and changes
thread at every middleware. That costs more than starting a run does.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import connection
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from runs.api.long_poll import hold


class ApiHandler(ASGIHandler):
    def __init__(self, threads: int) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(threads, "api")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            received = await self.read_body(receive)
        except RequestAborted:
            return
        except OSError as error:  # A large body is put on the disk before any view sees it.
            detail = f"The server could not take the request in: {error.strerror}."
            await self.send_response(JsonResponse({"detail": detail}, status=507), send)
            return
        with received as body:
            request, response = self.create_request(scope, body)
            if request is not None:
                if waiting := hold(request):
                    await _first_of(waiting, receive())  # All that can come is a hang-up.
                loop = asyncio.get_running_loop()
                response = await loop.run_in_executor(self.threads, self._respond, request)
            assert response is not None
            await self.send_response(response, send)

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            request.close()
            if connection.vendor != "sqlite":
                connection.close()  # Back to the pool.


async def _first_of(*waits: Any) -> None:
    tasks = list(map(asyncio.ensure_future, waits))
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
