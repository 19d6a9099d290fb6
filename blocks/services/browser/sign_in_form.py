"""Recognises a sign-in form, and with it a session that has lapsed."""

import re
from dataclasses import dataclass
from typing import Any

from blocks.errors import BlockError
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element
from blocks.services.browser.session import kept_of

ORDER = ("password", "code", "user")
SIGN_OUT = re.compile(r"(sign|log)[ _-]?(out|off)|abmelden|d[ée]connex", re.I)


class LapsedError(BlockError):
    def __init__(self) -> None:
        super().__init__("The site asked to sign in again, so the step did not go through.")


@dataclass
class Form:
    step: str
    parts: dict[str, Element]
    signature: str  # The same whenever the site shows this form.
    is_blank: bool


async def form_on(browser: BlockSession) -> Form | None:
    forms = [
        Form(**found | {"parts": {k: Element(frame, it) for k, it in found["parts"].items()}})
        for frame, found in await browser.tab.ask_frames("signInForm")
    ]
    return min(forms, key=lambda form: ORDER.index(form.step), default=None)


async def offers_sign_out(browser: BlockSession) -> bool:
    return bool(await browser.tab.ask_frames("offersSignOut"))


async def lapsed_sign_in(browser: BlockSession, opened: str = "") -> dict[str, Any] | None:
    """What is known of the sign-in that the page asks for again, if it does.

    Whoever `opened` the sign-in page by its address means to be there.
    """
    sign_ins: dict[str, dict[str, Any]] = kept_of(browser.ctx)["sign_ins"]
    if not sign_ins or await offers_sign_out(browser):
        return None
    if browser.tab.status in (401, 403) and browser.site in sign_ins:
        return sign_ins[browser.site]
    form = await form_on(browser)
    for known in sign_ins.values():
        is_meant = opened == known["url"] and opened == browser.tab.page.url
        if form and form.signature in known["signatures"] and not is_meant:
            return known
    return None


def is_sign_in_address(browser: BlockSession, url: str) -> bool:
    """Whether a sign-in form stood there, and the sign-in then led somewhere else."""
    known = kept_of(browser.ctx)["sign_ins"].values()
    return any(url.partition("?")[0] in it.get("form_urls", []) for it in known)
