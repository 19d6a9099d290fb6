"""The requests that a step caused, and how the site answered them."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote_plus, urlsplit

from playwright.async_api import Error, Request, Response, WebSocket

from blocks.services.browser.replies import complaint_in

READS = ("GET", "HEAD", "OPTIONS")
BEACON = re.compile(
    r"(^|[./_-])(analytics?|beacons?|collect|telemetry|metrics|track(ing)?|pixel|rum|stats?|logs?"
    r"|ping|heartbeat|keepalive|sentry)([./_-]|$)",
    re.I,
)
NEVER_CONNECTED = ("ERR_SOCKS", "ERR_PROXY", "ERR_CERT", "ERR_SSL", "ERR_BLOCKED", "ERR_UNSAFE")
GATEWAY_ERRORS = (502, 504)  # The site behind the gateway may well have done it.
MAX_REMEMBERED = 500


@dataclass(eq=False)
class Exchange:
    """A request with the redirects that followed it."""

    request: Request
    is_routine: bool  # The page has sent the very same without being clicked.
    first_status: int = 0
    reply: Response | None = None  # The last one.
    is_redirected: bool = False
    has_ended: bool = False
    was_cut_off: bool = False  # The site hung up while it waited for its answer.
    failure: str = ""
    _text: str | None = None

    @property
    def writes(self) -> bool:
        return self.request.method not in READS

    @property
    def is_page(self) -> bool:
        return self.request.is_navigation_request()

    @property
    def status(self) -> int:
        return self.reply.status if self.reply else 0

    @property
    def is_open(self) -> bool:
        return not self.has_ended and (not self.reply or 300 <= self.status < 400)

    @property
    def never_left(self) -> bool:
        may_have_arrived = self.reply or self.was_cut_off
        return not may_have_arrived and any(code in self.failure for code in NEVER_CONNECTED)

    @property
    def place(self) -> str:
        parts = urlsplit(self.request.url)
        return f"{self.request.method} {parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def sent(self) -> str:
        return unquote_plus(_body_of(self.request))

    async def text(self) -> str:
        """The reply's body, which the browser forgets with its page."""
        if self._text is None and self.reply and self.has_ended:
            self._text = ""
            with suppress(Error, ValueError):
                self._text = await self.reply.text()
        return self._text or ""

    def carries(self, values: list[str]) -> bool:
        body = self.sent
        forms = (form for it in values for form in (it, json.dumps(it)[1:-1]) if len(it) > 1)
        return any(re.search(rf"(?<!\w){re.escape(form)}(?!\w)", body) for form in forms)

    def is_beacon(self) -> bool:
        parts = urlsplit(self.request.url)
        return not self.is_page and bool(BEACON.search(f"{parts.hostname}{parts.path}"))

    @property
    def is_json(self) -> bool:
        return bool(self.reply and "json" in self.reply.headers.get("content-type", ""))

    async def complaint(self) -> str:
        kind = self.reply.headers.get("content-type", "") if self.reply and self.has_ended else ""
        is_data = "html" not in kind and any(it in kind for it in ("json", "xml", "text/plain"))
        is_text = is_data or ("html" in kind and not self.is_page)  # JSON may be sent as that.
        text = await self.text() if is_text else ""
        return complaint_in(text, kind, is_refusal=self.status >= 400)


class Traffic:
    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self.socket_messages = 0
        self.is_socket_answered = True
        self.is_clicking = False
        self._by_request: dict[Request, Exchange] = {}
        self._routine: dict[tuple[str, int], None] = {}

    @property
    def shows_an_answer(self) -> bool:
        """Whether the last page came in reply to a form, and so cannot be had by its address."""
        replies = [it.reply for it in self.exchanges if it.is_page and it.reply]
        return bool(replies) and replies[-1].request.method != "GET"

    def begin_step(self, *, is_click: bool) -> None:
        self.exchanges = []
        # A write may be answered during a later step.
        self._by_request = {
            request: it
            for request, it in self._by_request.items()
            if it.writes and not it.has_ended
        }
        self.socket_messages, self.is_clicking = 0, is_click

    def request_began(self, request: Request) -> Exchange | None:
        """The exchange that it begins, if any."""
        if request.resource_type not in ("document", "xhr", "fetch"):
            return None
        if earlier := request.redirected_from:
            if exchange := self._by_request.pop(earlier, None):
                exchange.is_redirected, exchange.has_ended = True, False
                self._by_request[request] = exchange
            return None
        same = (request.url, hash(_body_of(request)))
        exchange = Exchange(request, same in self._routine and request.resource_type != "document")
        if not self.is_clicking and len(self._routine) < MAX_REMEMBERED:
            self._routine[same] = None
        if len(self.exchanges) >= MAX_REMEMBERED:
            return None
        self.exchanges.append(exchange)
        self._by_request[request] = exchange
        return exchange

    def reply_came(self, reply: Response) -> None:
        if exchange := self._by_request.get(reply.request):
            exchange.first_status, exchange.reply = exchange.first_status or reply.status, reply

    def request_ended(self, request: Request) -> None:
        exchange = self._by_request.get(request)
        if exchange and (request.failure or not 300 <= exchange.status < 400):
            exchange.has_ended, exchange.failure = True, request.failure or ""

    def watch_socket(self, socket: WebSocket) -> None:
        socket.on("framesent", self._socket_message_sent)
        socket.on("framereceived", self._socket_message_came)

    def _socket_message_sent(self, _: object) -> None:
        self.socket_messages += 1
        self.is_socket_answered = False

    def _socket_message_came(self, _: object) -> None:
        self.is_socket_answered = True

    def unanswered_writes(self, place: tuple[str, int]) -> list[Exchange]:
        return [
            exchange
            for request, exchange in self._by_request.items()
            if request.method not in READS
            and exchange.is_open
            and host_and_port(request.url) == place
        ]

    def writes(self, page_url: str) -> list[Exchange]:
        """All that may have changed something. Only another site's beacon surely has not."""
        site = urlsplit(page_url).hostname
        return [
            it
            for it in self.exchanges
            if it.writes and not (it.is_beacon() and urlsplit(it.request.url).hostname != site)
        ]

    def own_writes(self, page_url: str, values: list[str]) -> list[Exchange]:
        """Those by which the step stands or falls, without the page's chatter beside them."""
        writes = self.writes(page_url)
        plain = [it for it in writes if not (it.is_beacon() or it.is_routine)]
        telling = [it for it in plain if it.is_page or it.carries(values)]
        return telling or plain or [it for it in writes if it.carries(values)]

    def own_reads(self) -> list[Exchange]:
        reads = [it for it in self.exchanges if not (it.writes or it.is_beacon() or it.is_routine)]
        return [it for it in reads if not it.is_page]


def host_and_port(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def _body_of(request: Request) -> str:
    with suppress(Error):
        return (request.post_data_buffer or b"")[:1_000_000].decode(errors="replace")
    return ""
