"""`page` for code: the parts of Playwright that stay inside the page.

`page.locator(…)` is not awaited, so it cannot start a browser. A stand-in therefore only notes
such steps, and takes them at the first call that is awaited.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from inspect import isawaitable
from mimetypes import guess_type
from typing import TYPE_CHECKING, Any

from pydantic_monty import ClassInstance

from blocks.context import Context, File
from blocks.errors import BlockError
from blocks.services.files import files_in

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession

PARTS = "first last keyboard mouse content_frame".split()
FINDERS = (
    "locator get_by_role get_by_text get_by_label get_by_placeholder get_by_alt_text get_by_title "
    "get_by_test_id filter nth and_ or_ frame_locator"
).split()
AWAITED = (
    "goto reload go_back go_forward title content evaluate evaluate_all eval_on_selector "
    "eval_on_selector_all query_selector query_selector_all all count click dblclick fill clear "
    "type press press_sequentially insert_text down up move wheel check uncheck set_checked hover "
    "focus blur drag_to select_option set_input_files dispatch_event scroll_into_view_if_needed "
    "inner_text inner_html text_content all_inner_texts all_text_contents input_value "
    "get_attribute bounding_box is_visible is_hidden is_enabled is_disabled is_checked is_editable "
    "wait_for wait_for_selector wait_for_url wait_for_load_state wait_for_timeout"
).split()
Step = Callable[[Any], Any]


class Browsing:
    """One code block's use of the browser, which begins when it is first needed."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.browser: BlockSession | None = None
        self._starting = asyncio.Lock()
        self.names = {"page": _exposed(Page(self, None, ())), "download": self.download}

    async def start(self) -> "BlockSession":
        from blocks.services.browser import recovery
        from blocks.services.browser.block_session import BlockSession
        from blocks.services.browser.session import Session

        async with self._starting:
            if self.browser is None:
                session = self.ctx.resource(Session)
                browser = BlockSession(self.ctx, session, await session.tab(self.ctx), "ask")
                if browser.trail.steps and (obstacle := await recovery.try_to_restore(browser)):
                    hint = "Its code did not get to use the page."
                    raise BlockError(obstacle.reason, hint=hint, retryable=False)
                question = f'Did "{browser.title}" do its work on the page?'
                await self.ctx.begin_effect(question, "ask")
                browser.tab.trail_id = ""
                self.browser = browser
        return self.browser

    async def download(self, target: "Page", filename: str | None = None) -> File:
        from blocks.services.browser import downloads

        if not isinstance(target, Page):
            raise TypeError("download takes what to click, such as page.get_by_text('Export')")
        browser = await self.start()
        earlier, browser.files = browser.files, []
        browser.tab.file_replies.clear()
        browser.first_page, browser.loads_at_start = browser.tab.page, browser.tab.loads
        await target.call("click")
        await downloads.wait_for_file(browser, filename, None)
        browser.files = earlier + browser.files
        return browser.files[-1]

    async def finish(self) -> None:
        """Keep what the code downloaded, a picture of where it ended, and the session."""
        if (browser := self.browser) and browser.tab.pages:
            from blocks.services.browser import downloads

            await browser.tab.settle()
            await downloads.collect(browser)
            await browser.screenshot(browser.title)
            browser.note_opened(browser.tab.page.url, "by_hand")
            await browser.save()


class Page:
    """Stands for the page, or for something on it."""

    def __init__(self, browsing: Browsing, root: Any, steps: tuple[Step, ...]) -> None:
        self.browsing, self.root, self.steps = browsing, root, steps

    @property
    def url(self) -> str:
        return self.browsing.browser.tab.page.url if self.browsing.browser else "about:blank"

    def __getattr__(self, name: str) -> Any:
        if name in PARTS:
            return self._then(lambda real: getattr(real, name))
        if name in FINDERS:
            return lambda *args, **kwargs: self._then(partial(_apply, name, args, kwargs))
        if name in AWAITED:
            return partial(self.call, name)
        raise AttributeError(name)

    def _then(self, step: Step) -> ClassInstance:
        return _exposed(Page(self.browsing, self.root, (*self.steps, step)))

    def real(self) -> Any:
        assert self.browsing.browser
        found = self.root or self.browsing.browser.tab.page
        for step in self.steps:
            found = step(found)
        return found

    async def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        browser = await self.browsing.start()
        if name == "goto":
            return await browser.go(str(args[0] if args else kwargs.get("url")))
        if name == "set_input_files":  # Playwright would read a text as a path on this machine.
            source, args = (
                (kwargs.pop("files"), args) if "files" in kwargs else (args[-1], args[:-1])
            )
            kwargs["files"] = [await self._upload(f) for f in await files_in(browser.ctx, source)]
        result = _apply(name, args, kwargs, self.real())
        return self._returned(await result if isawaitable(result) else result)

    async def _upload(self, file: File) -> dict[str, Any]:
        kind = guess_type(file["filename"])[0] or "application/octet-stream"
        content = await self.browsing.ctx.read_file(file)
        return {"name": file["filename"], "mimeType": kind, "buffer": content}

    def _returned(self, value: Any) -> Any:
        from playwright.async_api import ElementHandle, Locator, Response

        if isinstance(value, list):
            return list(map(self._returned, value))
        if isinstance(value, Locator | ElementHandle):
            return _exposed(Page(self.browsing, value, ()))
        return None if isinstance(value, Response) else value


def _exposed(page: Page) -> ClassInstance:
    return ClassInstance(page, lazy_attrs=[*PARTS, "url"], allowed_methods=[*FINDERS, *AWAITED])


def _apply(name: str, args: tuple[Any, ...], kwargs: dict[str, Any], real: Any) -> Any:
    def unwrapped(value: Any) -> Any:
        return value.real() if isinstance(value, Page) else value

    return getattr(real, name)(
        *map(unwrapped, args), **{k: unwrapped(v) for k, v in kwargs.items()}
    )
