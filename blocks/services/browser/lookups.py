"""The data that a page asks its site for: what is still to come, and what has failed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.async_api import Request, Response

from blocks.services.browser.traffic import BEACON


class Lookups:
    def __init__(self) -> None:
        self.failures: dict[str, tuple[int, float]] = {}  # The status and its time, by address.
        self._open: dict[Request, float] = {}  # Those that a step has set off.
        self._endless: set[str] = set()
        self._is_in_step = False

    @contextmanager
    def of_a_step(self) -> Iterator[None]:
        was_in_step, self._is_in_step = self._is_in_step, True
        try:
            yield
        finally:
            self._is_in_step = was_in_step

    def began(self, request: Request) -> None:
        if self._is_in_step and _is_for_data(request) and _place(request) not in self._endless:
            self._open[request] = time.monotonic()

    def answered(self, response: Response) -> None:
        request = response.request
        if "event-stream" in response.headers.get("content-type", ""):
            self.ended(request)
        if _is_for_data(request) and response.status >= 500:
            self.failures[_place(request)] = response.status, time.monotonic()
        else:
            self.failures.pop(_place(request), None)

    def ended(self, request: Request) -> None:
        self._open.pop(request, None)

    def forget_page(self) -> None:
        self._open.clear()
        self.failures.clear()

    def are_awaited(self, seconds: float) -> bool:
        """One that takes longer is taken for a long poll, and is not waited for again."""
        for request, began in list(self._open.items()):
            if time.monotonic() - began > seconds:
                self._endless.add(_place(request))
                del self._open[request]
        return bool(self._open)

    def failure_since(self, moment: float) -> str:
        for place, (status, failed_at) in self.failures.items():
            if failed_at >= moment:
                return f"{place} was answered with {status}"
        return ""


def _place(request: Request) -> str:
    parts = urlsplit(request.url)
    return f"{parts.netloc.rpartition('@')[2]}{parts.path}"


def _is_for_data(request: Request) -> bool:
    return request.resource_type in ("xhr", "fetch") and not BEACON.search(_place(request))
