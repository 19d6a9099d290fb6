"""Carries one connection between the browser and a site.

When a connection that was kept open ends with no answer, Chromium sends its request again and
tells nobody, even a POST that the site has booked. It does not after a broken answer, so that is
what it gets.
"""

import asyncio
import errno
import socket
from collections.abc import Callable
from contextlib import suppress

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
BROKEN_ANSWER = b"HTTP/1.1 502 No Answer\r\nContent-Length: 0\r\nContent-Length: 1\r\n\r\n"
TLS_RECORD_TYPES = range(0x14, 0x18)
LONGEST_TLS_ALERT = 70  # Bytes. The one that says goodbye is no answer.
GOODBYE_SECONDS = 0.01
NOTICE_SECONDS = 0.25  # For the browser to tell of its request, and the site to turn it away.


class Tunnel:
    def __init__(self, browser: Streams, site: Streams) -> None:
        self.from_browser, self.to_browser = browser
        self.from_site, self.to_site = site
        self.is_unanswered = self.has_hung_up = False

    async def run(self, count: Callable[[int], None], cut_off: Callable[[], bool]) -> None:
        """`cut_off` is told when the site hangs up with no answer, and says if a write waits."""
        try:
            await asyncio.gather(self._carry_requests(), self._carry_answers(count, cut_off))
        finally:
            self.to_site.close()

    async def _carry_requests(self) -> None:
        with suppress(OSError):
            while data := await self.from_browser.read(2**16):
                if not self.has_hung_up:
                    self.is_unanswered = True
                    await self._pass_to_site(data)
        self.is_unanswered = False  # Nobody waits any more.
        self.to_site.close()

    async def _pass_to_site(self, data: bytes) -> None:
        with suppress(OSError):  # The other direction learns of it too.
            self.to_site.write(data)
            await self.to_site.drain()

    async def _carry_answers(
        self, count: Callable[[int], None], cut_off: Callable[[], bool]
    ) -> None:
        last_words = b""
        with suppress(OSError):
            while data := await self.from_site.read(2**16):
                count(len(data))
                if len(data) > LONGEST_TLS_ALERT or data[0] not in TLS_RECORD_TYPES:
                    self.is_unanswered = False
                elif self.is_unanswered and await self._ends_here():
                    last_words = data
                    break
                self.to_browser.write(data)
                await self.to_browser.drain()
        self.has_hung_up = True
        if self.is_unanswered:
            await asyncio.sleep(NOTICE_SECONDS)
            if not self._had_closed_before() and cut_off():
                last_words = BROKEN_ANSWER
        self.to_browser.write(last_words)
        self.to_browser.close()

    async def _ends_here(self) -> bool:
        await asyncio.sleep(GOODBYE_SECONDS)
        return self.from_site.at_eof() or self.from_site.exception() is not None

    def _had_closed_before(self) -> bool:
        """A request that crosses the end of an idle connection is turned away unread."""
        connection = self.to_site.get_extra_info("socket")
        with suppress(OSError):
            return bool(connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) == errno.EPIPE)
        return False
