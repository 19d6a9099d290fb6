"""A worker's one Chromium, started when a run needs it and stopped when none has for a while."""

import asyncio
import json
import logging
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, async_playwright

from blocks.errors import BlockError
from blocks.services.browser.executable import find_chromium
from blocks.services.browser.gates import CERTIFICATE

logger = logging.getLogger(__name__)

IDLE_SECONDS = 120
NO_SANDBOX = re.compile(r"sandboxing failed|usable sandbox|SUID|namespace|zygote_host", re.I)
# Without this, Chromium shows a PDF in its viewer and raises no download.
PREFERENCES = {"plugins": {"always_open_pdf_externally": True}}
# The address bar's unseen pop-ups took two thirds of a session's start. They are turned off as in
# chrome://flags, because a `--disable-features` of ours would replace Playwright's.
SWITCHED_OFF = ["webui-omnibox-popup@2", "webui-omnibox-aim-popup@2"]
LOCAL_STATE = {"browser": {"enabled_labs_experiments": SWITCHED_OFF}}
# WebRTC would otherwise send packets past the proxy.
ARGUMENTS = [
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]


def _own_authorities() -> dict[str, Any]:
    """The preference by which Chromium trusts what SSL_CERT_FILE names, beside the public ones."""
    path = Path(os.environ.get("SSL_CERT_FILE", ""))
    pem = path.read_text(errors="replace") if path.is_file() else ""
    certificates = ["".join(it.splitlines()[1:-1]) for it in CERTIFICATE.findall(pem)]
    # A company's policy that adds its own authority takes the place of one of these two lists.
    anywhere = {"permitted_cidrs": ["0.0.0.0/0", "::/0"]}
    constrained = [{"certificate": it, "constraints": anywhere} for it in certificates]
    lists = {"ca_certificates": certificates, "ca_certificates_with_constraints": constrained}
    return {"certificates": lists}


class Chromium:
    def __init__(self) -> None:
        self._browser: Browser | None = None
        # Chromium has no sandbox as root. Whether it has one otherwise shows when it is started.
        self.is_sandboxed = os.name != "posix" or os.geteuid() != 0
        self._parts = AsyncExitStack()
        self._starting: asyncio.Task[Browser] | None = None
        self._idling: asyncio.Task[None] | None = None
        self._lock = asyncio.Lock()
        self._holders: set[object] = set()

    def enter(self, session: object) -> None:
        self._holders.add(session)
        if self._idling:
            self._idling.cancel()

    def leave(self, session: object) -> None:
        if session in self._holders:
            self._holders.remove(session)
            if not self._holders:
                self._idling = asyncio.create_task(self._stop_when_idle())

    async def browser(self, chosen_path: str) -> Browser:
        if self._starting is None or self._starting.done():
            self._starting = asyncio.create_task(self._running(chosen_path))
        # A run that is cancelled must not leave a half-started browser to the others.
        return await asyncio.shield(self._starting)

    async def close(self) -> None:
        if self._idling:
            self._idling.cancel()
        await self._stop()

    async def _stop_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        await asyncio.shield(self._stop())

    async def _stop(self) -> None:
        async with self._lock:
            await self._release()

    async def _release(self) -> None:
        self._browser = None
        with suppress(Exception):  # What has crashed cannot be closed.
            await self._parts.aclose()

    async def _running(self, chosen_path: str) -> Browser:
        async with self._lock:
            if self._browser is None or not self._browser.is_connected():
                await self._release()
                self._browser = await self._launch(chosen_path)
            return self._browser

    async def _launch(self, chosen_path: str) -> Browser:
        folder = TemporaryDirectory(prefix="blockwright-browser-", ignore_cleanup_errors=True)
        profile = Path(self._parts.enter_context(folder))
        (profile / "Default").mkdir()
        (profile / "Default" / "Preferences").write_text(
            json.dumps(PREFERENCES | _own_authorities())
        )
        (profile / "Local State").write_text(json.dumps(LOCAL_STATE))
        if authorities := os.environ.get("SSL_CERT_FILE"):
            # Where there is a client certificate, it is Playwright's Node that checks the site's.
            os.environ.setdefault("NODE_EXTRA_CA_CERTS", authorities)
        playwright = await self._parts.enter_async_context(async_playwright())
        path = find_chromium(chosen_path, playwright.chromium.executable_path)
        # Pages are strangers' code, so the browser is not given the worker's keys and passwords.
        private = ("BLOCKWRIGHT_", "DATABASE_URL", "REDIS_URL", "AWS_")
        variables: dict[str, str | float | bool] = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(private) and not name.endswith("_KEY")
        }
        # Sessions are private windows of this profile, and inherit its preferences.
        launch = partial(
            playwright.chromium.launch_persistent_context,
            profile,
            executable_path=path,
            args=ARGUMENTS,
            env=variables,
            handle_sigint=False,
            handle_sigterm=False,
        )
        try:
            first = await self._sandboxed_if_possible(launch)
        except Error as error:
            raise BlockError(
                f"Chromium ({path}) did not start: {error.message.splitlines()[0]}",
                hint="Run `blockwright doctor` on the worker's machine.",
            ) from error
        self._parts.push_async_callback(first.close)
        assert first.browser is not None
        return first.browser

    async def _sandboxed_if_possible(
        self, launch: Callable[..., Awaitable[BrowserContext]]
    ) -> BrowserContext:
        if self.is_sandboxed:
            try:
                return await launch(chromium_sandbox=True)
            except Error as error:
                if not NO_SANDBOX.search(error.message):
                    raise
                self.is_sandboxed = False
                logger.warning("This system does not let Chromium use its sandbox.")
        return await launch(chromium_sandbox=False)
