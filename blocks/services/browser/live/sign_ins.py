"""Notices that a person signs in, so that a credential is recorded in place of their typing."""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import Element, GoneError, call
from blocks.services.browser.live.steps import Acted, SignedIn
from blocks.services.browser.session import kept_of
from blocks.services.browser.sign_in_form import form_on


@dataclass
class Attempt:
    username: str = ""
    password: str = ""
    password_field: Element | None = None
    sites: list[str] = field(default_factory=list)
    sent_at_load: int | None = None  # The tab's count of loads when the form was sent.
    # What was done in a form with no password. They are steps after all if none follows.
    held: list[Acted] = field(default_factory=list)


class SignInWatch:
    def __init__(self, browser: BlockSession) -> None:
        self.browser, self.attempt = browser, Attempt()
        self.is_in = bool(kept_of(browser.ctx)["sign_ins"])
        self.may_ask_for_code = False

    def covers(self, element: Element) -> bool:
        """Whether using this control is a part of signing in."""
        form = element.facts["sign_in"]
        if not form or (self.is_in and form["offers_sign_out"] and form["step"] != "code"):
            return False
        if form["step"] == "code":
            return self.may_ask_for_code or bool(self.attempt.password)
        # "Remember me", or a company's number, is a step of its own before the login block.
        is_other_field = element.facts["is_typed"] or element.facts["ticked"] is not None
        is_way_out = element.facts["href"] and not form["part"]
        is_choice = element.facts["tag"] == "select"
        return bool(form["part"]) or not (is_other_field or is_way_out or is_choice)

    def typed(self, element: Element, text: str) -> None:
        form, attempt = element.facts["sign_in"], self.attempt
        if form["part"] == "user":
            attempt.username = text
        elif form["part"] == "password":
            attempt.username = form["user"] or attempt.username
            attempt.password, attempt.password_field, attempt.sent_at_load = text, element, None
            self.browser.ctx.secrets.protect(text)
        if form["part"] != "code" and element.facts["site"] not in attempt.sites:
            attempt.sites.append(element.facts["site"])

    def sent(self) -> None:
        if self.attempt.password:
            self.attempt.sent_at_load = self.browser.tab.loads

    def hold(self, element: Element, step: Acted) -> None:
        if element.facts["sign_in"]["step"] == "user":
            self.attempt.held.append(step)

    async def went_elsewhere(self) -> list[Acted]:
        """Call this before any other step. It gives the steps that were no sign-in after all."""
        attempt, self.may_ask_for_code = self.attempt, False
        attempt.sent_at_load = None
        if attempt.password or not attempt.held or await form_on(self.browser):
            return []
        self.attempt = Attempt()
        return attempt.held

    async def outcome(self, *, has_gone_on: bool = False) -> SignedIn | None:
        """The step, once the site has let the person in. They may go on while it is still busy."""
        attempt, tab = self.attempt, self.browser.tab
        if attempt.sent_at_load is None or not (has_gone_on or await self._is_at_rest()):
            return None
        form = await form_on(self.browser)
        said = [it for _, it in await tab.ask_frames("complaints")]
        is_refused = any(it["refusing"] and it["is_short"] for it in said) or tab.status >= 400
        if is_refused or (form and form.step != "code") or await self._field_is_there():
            # On the same page, "Please sign in" may still be showing from before.
            if tab.loads != attempt.sent_at_load:
                attempt.sent_at_load = None
            return None
        self.attempt, self.is_in, self.may_ask_for_code = Attempt(), True, True
        site = urlsplit(f"//{attempt.sites[-1]}").hostname or "site"
        values = {"username": attempt.username, "password": attempt.password}
        name = await self.browser.ctx.line.keep_credential(site, attempt.sites, **values)
        return SignedIn(credential=name, site=site)

    async def _is_at_rest(self) -> bool:
        tab = self.browser.tab
        return not tab.is_busy(2) and await call(tab.page.main_frame, "isBetweenSteps") is False

    async def _field_is_there(self) -> bool:
        with suppress(GoneError):
            field = self.attempt.password_field
            return bool(field and await field.call("isShown"))
        return False
