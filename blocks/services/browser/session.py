"""A run's browser session: its cookies, a tab per lane, and what of it outlives a crash."""

import asyncio
import copy
import json
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import urldefrag, urlsplit

from playwright.async_api import BrowserContext, Error, Request, Response, Route

from blocks.context import Context, LaneId, Resource
from blocks.errors import BlockError
from blocks.language.values import to_text
from blocks.secrets import PLACEHOLDER
from blocks.services.browser import gates
from blocks.services.browser.bundle import script
from blocks.services.browser.chromium import Chromium
from blocks.services.browser.inpage import FrozenError, call
from blocks.services.browser.live.screencast import Cast
from blocks.services.browser.proxy import Place, Proxy
from blocks.services.browser.tab import PAGE_SECONDS, BrowserLostError, Tab, page_of
from blocks.services.browser.traffic import host_and_port
from blocks.services.shared import shared

MAX_BROWSERS = 4
TOPIC = "browser session"
BETWEEN_RUNS = ("cookies", "origins", "sign_ins")
RESTORE = "if (origin === {}) for (const [key, value] of {}) sessionStorage.setItem(key, value)"


async def take_turn_at(ctx: Context, url: str) -> None:
    """Some sites allow only so many sessions at once."""
    site = urlsplit(url).netloc.rpartition("@")[2].lower()
    if site and (most := int(ctx.settings.max_browsers_per_site or 0)) > 0:
        await ctx.take_turn(f"site {site}"[:300], most, f"its turn at {site}", shared=True)


def kept_of(ctx: Context) -> dict[str, Any]:
    """`cookies`, `origins` (their storage), `places` (by lane) and `sign_ins` (by site)."""
    empty: dict[str, Any] = {"cookies": [], "origins": {}, "places": {}, "sign_ins": {}}
    kept: dict[str, Any] = ctx.kept.setdefault("browser", empty)
    return kept


def gates_of(ctx: Context, kind: Literal["passwords", "certificates"]) -> dict[str, str]:
    """By origin, the name of the credential that the browser itself answers with."""
    names: dict[str, str] = kept_of(ctx).setdefault(kind, {})
    return names


def place_of(ctx: Context) -> dict[str, Any]:
    """Where the lane was last seen. A new lane starts where its parent is."""
    places = kept_of(ctx)["places"]
    for end in range(len(ctx.lane), -1, -1):
        if place := places.get(_key(ctx.lane[:end])):
            return dict(place)
    return {}


def _key(lane: LaneId) -> str:
    return json.dumps(lane)


class Session(Resource):
    keep_while_paused = 15 * 60

    def __init__(self) -> None:
        self.context: BrowserContext | None = None
        self.proxy: Proxy | None = None
        self.cast: Cast | None = None
        self.tabs: dict[LaneId, Tab] = {}
        self.own_sites: set[str] = set()  # Those that blocks opened by address.
        self.signing_in = asyncio.Lock()
        self.lending = asyncio.Lock()  # A person drives one lane at a time.
        self._opening = asyncio.Lock()
        self._places: dict[str, Any] = {}

    async def tab(self, ctx: Context) -> Tab:
        """The lane's tab, which is blank if it is new or was lost."""
        most = max(int(ctx.settings.max_browsers or MAX_BROWSERS), 1)
        await ctx.take_turn("browser", most, "a browser")
        shared(Chromium).enter(self)
        async with self._opening:
            if self.context is None:
                await self._open(ctx)
            assert self.context is not None
            self._places = kept_of(ctx)["places"]
            self.cast = self.cast or Cast(ctx.line, self.tabs, ctx.secrets.mask)
            self.cast.mask = ctx.secrets.mask  # A resumed run has its secrets anew.
            if ctx.lane not in self.tabs or not self.tabs[ctx.lane].pages:
                self.tabs[ctx.lane] = Tab(await self.context.new_page())
        return self.tabs[ctx.lane]

    async def return_to_place(self, ctx: Context, tab: Tab, url: str | None = None) -> None:
        """Give a blank tab its lane's sessionStorage, and open the lane's last page, or `url`."""
        place = place_of(ctx)
        if tab.page.url == "about:blank" and place:
            source = RESTORE.format(json.dumps(place["origin"]), json.dumps(place["session"]))
            async with await tab.page.add_init_script(source):
                await self.go(tab, url or place["url"])
        elif url:
            await self.go(tab, url)

    async def go(self, tab: Tab, url: str) -> None:
        self.own_sites.add(urlsplit(url).netloc)
        tab.traffic.begin_step(is_click=False)
        tab.form_watch = None
        try:
            # An address that differs only after its # would keep the page, with all that is on it.
            if "#" in url and urldefrag(url).url == urldefrag(tab.page.url).url:
                await tab.page.goto("about:blank")
            await tab.page.goto(url, wait_until="commit", timeout=PAGE_SECONDS * 1000)
        except Error as error:
            if "Download is starting" not in error.message:
                failure = self.why_not_loaded(tab, url, error.message)
                if "Timeout" in error.message:  # It would go on waiting, and answer nothing.
                    with suppress(Error):
                        await tab.page.goto("about:blank")
                raise failure from error
        await tab.settle()

    def why_not_loaded(self, tab: Tab, url: str, message: str) -> BlockError:
        if not tab.pages:
            return BrowserLostError()
        # After a redirect, it is a later address that failed.
        is_cut_off = any(word in message for word in ("SOCKS", "ERR_CONNECTION", "ERR_EMPTY"))
        place = host_and_port(tab.last_failure.url if tab.last_failure and is_cut_off else url)
        if self.proxy and place in self.proxy.failures:
            return self.proxy.failures[place]
        if "ERR_INVALID_AUTH" in message:
            return gates.ChallengeError(tab.last_failure.url if tab.last_failure else url)
        reasons = {
            "CLIENT_AUTH": "it asks for a client certificate (add one to the credential)",
            "Timeout": f"it did not answer within {PAGE_SECONDS} seconds",
            "PROXY_AUTH": "the proxy refused its username or password",
            "ERR_CERT": "its security certificate is not trusted",
            "ERR_SSL": "it does not speak HTTPS (try http://)",
            "ERR_TOO_MANY_REDIRECTS": "it redirects without end",
            "ERR_EMPTY_RESPONSE": "it hung up without an answer",
            "ERR_UNSAFE_PORT": "browsers refuse that port",
            "ERR_HTTP_RESPONSE_CODE": f"it answered with status {tab.status}",
        }
        told = message.splitlines()[0].removeprefix("Page.goto: ").partition(" at ")[0]
        reason = next((words for code, words in reasons.items() if code in message), told)
        return BlockError(f"{url} could not be opened: {reason}.")

    async def save(self, ctx: Context, *, with_databases: bool = False) -> None:
        tab, kept = self.tabs.get(ctx.lane), kept_of(ctx)
        if self.context is None or tab is None or not tab.pages:
            return
        with suppress(Error, FrozenError):  # What was saved before still stands.
            if with_databases:  # This is slow, but some sites keep their sign-in in IndexedDB.
                state = await self.context.storage_state(indexed_db=True)
                kept["origins"] |= {entry["origin"]: entry for entry in state["origins"]}
            kept["cookies"] = await self.context.cookies()
            url, found = tab.page.url, await call(tab.page.main_frame, "readStorage")
            if found and url.startswith("http"):
                origin = found["origin"]
                local = [{"name": name, "value": value} for name, value in found["local"]]
                kept["origins"].setdefault(origin, {"origin": origin})["localStorage"] = local
                place = {"url": url, "origin": origin, "session": found["session"]}
                kept["places"][_key(ctx.lane)] = place | {"trail": tab.trail_id}
        if ctx.run.workflow.persist_browser_session and not ctx.run.is_test:
            ctx.remember(TOPIC, "state", {part: kept[part] for part in BETWEEN_RUNS})

    async def answer_challenges(self, ctx: Context, url: str, credential: str | None) -> None:
        """With no credential it stops, so that a wrong password does not lock the account."""
        names = gates_of(ctx, "passwords")
        names.pop(gates.origin_of(url), None)
        if credential:
            ctx.secrets.use_on(url, credential)
            names[gates.origin_of(url)] = credential
        assert self.context is not None
        await self.context.set_http_credentials(gates.passwords(ctx, names))

    async def show_certificate(self, ctx: Context, url: str, credential: str) -> Tab:
        """The browser takes certificates only as a session starts, so this starts it anew."""
        ctx.secrets.use_on(url, credential)
        names, origin = gates_of(ctx, "certificates"), gates.origin_of(url)
        if names.get(origin) != credential:
            names[origin] = credential
            await self.restart(ctx)
        return await self.tab(ctx)

    async def restart(self, ctx: Context) -> None:
        await self.save(ctx, with_databases=True)
        if context := self.context:
            await context.close()
            self._closed(context)

    async def lane_ended(self, lane: LaneId) -> None:
        self._places.pop(_key(lane), None)
        if tab := self.tabs.pop(lane, None):
            await tab.close()

    async def close(self) -> None:
        if self.cast:
            self.cast.stop()
            self.cast = None
        try:
            if self.context:
                with suppress(Error):
                    await self.context.close()
        finally:
            if self.proxy:
                self.proxy.close()
            shared(Chromium).leave(self)

    async def _open(self, ctx: Context) -> None:
        if "browser" not in ctx.kept and ctx.run.workflow.persist_browser_session:
            kept_of(ctx).update(copy.deepcopy(await ctx.recall(TOPIC, "state", {})))
        kept = kept_of(ctx)
        given = ctx.evaluate(ctx.run.workflow.extra_http_headers)
        headers = {name: to_text(value) for name, value in given.items()}
        secret = {name: value for name, value in headers.items() if PLACEHOLDER.search(value)}
        browser = await shared(Chromium).browser(ctx.settings.browser)
        if self.proxy:
            self.proxy.close()
        self.proxy = Proxy(ctx.network, ctx.built_in_sites, self._cut_off)
        context = await browser.new_context(
            proxy={"server": await self.proxy.start(), "bypass": "<-loopback>"},
            viewport={"width": 1280, "height": 800},
            timezone_id=ctx.run.workflow.timezone,
            storage_state={"cookies": kept["cookies"], "origins": list(kept["origins"].values())},
            extra_http_headers={name: headers[name] for name in headers.keys() - secret.keys()},
            http_credentials=gates.passwords(ctx, gates_of(ctx, "passwords")) or None,
            client_certificates=gates.certificates(ctx, gates_of(ctx, "certificates")) or None,
        )
        self.context = context
        context.on("close", self._closed)
        context.on("request", self._request_began)
        context.on("requestfinished", self._request_ended)
        context.on("requestfailed", self._request_ended)
        context.on("response", self._reply_came)
        await context.add_init_script(script())
        if secret:

            async def add_secret_headers(route: Route) -> None:
                url, added = route.request.url, {}
                with suppress(BlockError):
                    added = {name: ctx.secrets.reveal_on(url, it) for name, it in secret.items()}
                await route.continue_(headers=route.request.headers | added)

            await context.route(
                lambda url: urlsplit(url).netloc in self.own_sites, add_secret_headers
            )

    def _cut_off(self, place: Place) -> bool:
        writes = [it for tab in self.tabs.values() for it in tab.traffic.unanswered_writes(place)]
        for write in writes:
            write.was_cut_off = True
        return bool(writes)

    def _closed(self, context: BrowserContext) -> None:
        if context is self.context:
            self.context = None
            for tab in self.tabs.values():
                tab.pages.clear()

    def _tabs_of(self, request: Request) -> list[Tab]:
        page = page_of(request)
        if page is None:  # Some tab is opening a pop-up, and it is too early to tell which.
            return list(self.tabs.values()) if request.is_navigation_request() else []
        return [tab for tab in self.tabs.values() if page in tab.pages]

    def _request_began(self, request: Request) -> None:
        for tab in self._tabs_of(request):
            tab.request_began(request)

    def _request_ended(self, request: Request) -> None:
        for tab in self.tabs.values():
            tab.request_ended(request)

    def _reply_came(self, response: Response) -> None:
        for tab in self._tabs_of(response.request):
            tab.reply_came(response, page_of(response.request))
