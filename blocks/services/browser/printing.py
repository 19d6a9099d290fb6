"""Prints a page of our own making. Chromium shapes every script that the machine has a font for."""

from contextlib import suppress

from playwright.async_api import Error

from blocks.context import Context
from blocks.errors import BlockError
from blocks.services.browser.chromium import Chromium
from blocks.services.documents.pdf import lacks_glyphs
from blocks.services.documents.subprocess_reader import apart
from blocks.services.shared import shared

MARGINS = dict.fromkeys(("top", "right", "bottom", "left"), "18mm")


async def print_html(ctx: Context, html: str) -> bytes:
    chromium, holder = shared(Chromium), object()
    chromium.enter(holder)
    try:
        browser = await chromium.browser(ctx.settings.browser)
        window = await browser.new_context(java_script_enabled=False, offline=True)
        try:
            page = await window.new_page()
            await page.set_content(html)
            pdf = await page.pdf(format="A4", margin=MARGINS)  # type: ignore[arg-type]
        finally:
            with suppress(Error):
                await window.close()
    except Error as error:
        raise BlockError(f"The PDF could not be made: {error.message.splitlines()[0]}") from None
    finally:
        chromium.leave(holder)
    if await apart(lacks_glyphs, pdf):
        raise BlockError(
            "This machine has no font for some of the text, so the PDF would show empty boxes.",
            hint="Install one, such as fonts-noto-core or fonts-noto-cjk, or save it as .docx.",
            retryable=False,
        )
    return pdf
