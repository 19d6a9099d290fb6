import re
from typing import Any

from django.core.handlers.asgi import ASGIHandler
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse, PlainTextResponse, Response

from blockwright.api_handler import ApiHandler
from blockwright.rate_limits import RateLimiter

LARGEST_REQUEST = 101_000_000  # A file of 100 MB, with its form around it.
LIVE = re.compile(r"/runs/\w+/browser/(gestures/)?")
# Each page that shows a browser holds a thread while it waits for the next picture.
_pages, _api, _live = ASGIHandler(), ApiHandler(threads=8), ApiHandler(threads=128)


async def _route(scope: Any, receive: Any, send: Any) -> None:
    is_api, is_live = scope["path"].startswith("/v1/"), LIVE.fullmatch(scope["path"])
    await (_api if is_api else _live if is_live else _pages)(scope, receive, send)


# Django would first write a request of any size to disk, also a stranger's.
_limited = RequestBodyLimitMiddleware(_route, LARGEST_REQUEST)
_limiter = RateLimiter()


async def application(scope: Any, receive: Any, send: Any) -> None:
    is_for_people = not scope["path"].startswith(("/v1/", "/hooks/"))

    def refusal(status: int, detail: str, **headers: str) -> Response:
        if is_for_people:
            return PlainTextResponse(detail, status, headers)
        return JSONResponse({"detail": detail}, status, headers)

    length = dict(scope["headers"]).get(b"content-length", b"0")
    answer: Any = _limited
    if seconds := _limiter.seconds_to_wait(scope):
        detail = f"There are too many requests. Nothing was done. Try again in {seconds} s."
        answer = refusal(429, detail, **{"Retry-After": str(seconds)})
    elif length.isdigit() and int(length) > LARGEST_REQUEST:
        answer = refusal(413, "The request is larger than the limit of 100 MB.")
    await answer(scope, receive, send)
