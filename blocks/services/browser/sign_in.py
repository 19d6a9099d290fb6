"""Signs in with nothing but a credential, and knows success from refusal."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.actions import perform_unproven
from blocks.services.browser.block_session import BlockSession, WallError
from blocks.services.browser.fields import Verb
from blocks.services.browser.inpage import Element, call
from blocks.services.browser.options import CodeSource
from blocks.services.browser.otp import codes_typed, note_wrong_code, one_time_code
from blocks.services.browser.session import kept_of
from blocks.services.browser.sign_in_doubts import DOUBT_SECONDS, doubt_about_sign_in, kept_by_site
from blocks.services.browser.sign_in_form import Form, form_on, offers_sign_out

MAX_CODES = 3  # That a person may type for one sign-in. More could lock the account.
OTHER_NEWS_SECONDS = 1.5


class NoFormError(BlockError):
    """Nothing was typed, so a model may still try."""


@dataclass
class SignIn:
    browser: BlockSession
    credential: str
    url: str
    codes: CodeSource
    signatures: list[str] = field(default_factory=list)
    form_urls: list[str] = field(default_factory=list)
    is_in_doubt: bool = False

    @property
    def _who(self) -> str:
        username = self.browser.ctx.secrets.credential(self.credential).username
        return hashlib.sha256(f"{self.credential}\n{username}".encode()).hexdigest()

    async def run(self) -> bool:
        """False if the session was still signed in."""
        browser, site = self.browser, self.browser.site
        known = kept_of(browser.ctx)["sign_ins"].get(site)
        if known and known["who"] != self._who:
            await self._forget_other_user()
            known = None
        form = await self._first_form(was_signed_in=bool(known) or browser.was_handed_back)
        if form is None:
            if not known and browser.was_handed_back:
                self.remember(site)
            return False
        self.refuse_known_refusal()
        form = await self._past_token_form(form)
        done: list[str] = []
        kept = await kept_by_site(browser)
        while form:
            self.signatures.append(form.signature)
            self.form_urls.append(browser.tab.page.url.partition("?")[0])
            done.append(form.step)
            form = await self._pass(form, done)
        self.remember(site)
        if doubt := await doubt_about_sign_in(browser, kept):
            # The blocks that follow may be there to give what the site still asks for.
            self.is_in_doubt = True
            browser.ctx.warn(f"The site may not have finished the sign-in. {doubt}")
        return True

    def remember(self, *sites: str) -> None:
        """Keep what it takes to notice that the session has lapsed, and to sign in again."""
        known = {"who": self._who, "credential": self.credential, "url": self.url}
        known_form: dict[str, Any] = known | {
            "signatures": self.signatures,
            "codes": self.codes.model_dump(),
        }
        here = self.browser.tab.page.url.partition("?")[0]
        known_form["form_urls"] = [url for url in self.form_urls if url != here]
        for site in {*sites, self.browser.site}:
            kept_of(self.browser.ctx)["sign_ins"][site] = known_form

    def refuse_known_refusal(self, url: str = "") -> None:
        """A loop that goes on after a failure must not lock the account."""
        ctx, site = self.browser.ctx, urlsplit(url).netloc or self.browser.site
        if reason := ctx.kept.get("refused", {}).get(f"{ctx.run.id} {self._who} {site}"):
            raise BlockError(reason, hint="It was not tried again.", status="terminated")

    async def _forget_other_user(self) -> None:
        browser = self.browser
        sign_ins = kept_of(browser.ctx)["sign_ins"]
        other, context = sign_ins[browser.site], browser.tab.page.context
        for cookie in await context.cookies([self.url, browser.tab.page.url]):
            await context.clear_cookies(name=cookie["name"], domain=cookie["domain"])
        await browser.tab.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        for site in [site for site, known in sign_ins.items() if known == other]:
            del sign_ins[site]
        await browser.go(self.url)

    async def _first_form(self, *, was_signed_in: bool) -> Form | None:
        browser, tab, followed_link = self.browser, self.browser.tab, False
        async for spent in tab.poll(targets.PATIENCE):
            form = await form_on(browser)
            may_be_in = not form or (was_signed_in and form.step != "code")
            seems_in = may_be_in and await offers_sign_out(browser)
            if form and not seems_in:
                return form
            # An application may draw its menus before it has asked who the user is.
            doubt = DOUBT_SECONDS if seems_in and not was_signed_in else targets.SECOND_LOOK
            is_early = spent < doubt or tab.is_busy(targets.PATIENCE)
            if is_early and spent < targets.PATIENCE:
                continue
            if seems_in:
                return None
            links = await tab.ask_frames("signInLink")
            if form := await form_on(browser):  # It was drawn just now, and the link is its button.
                return form
            if links and not followed_link:
                followed_link = True
                await perform_unproven(browser, "click", partial(_given, Element(*links[0])))
            elif was_signed_in and not links and tab.status < 400 and spent > 2:
                await browser.refuse_wall()
                return None
        if tab.status >= 500:
            message = f"{tab.page.url} answered with an error ({tab.status})."
            raise BlockError(message, hint="It may be down, so try again later.")
        status = f" (status {tab.status})" if tab.status >= 400 else ""
        raise NoFormError(
            f"There is no sign-in form on {tab.page.url}{status}.",
            hint="Give the address of the sign-in page, or add the steps that lead to it.",
        )

    async def _past_token_form(self, form: Form) -> Form:
        browser, field = self.browser, form.parts.get("password")
        has_user = browser.ctx.secrets.credential(self.credential).username
        if not field or "user" in form.parts or not has_user:
            return form
        if not (way := await field.call("wayToPassword")):
            return form
        await perform_unproven(browser, "click", partial(_given, Element(field.frame, way)))
        async for _ in browser.tab.poll(targets.PATIENCE):
            if (now := await form_on(browser)) and "user" in now.parts:
                return now
        raise NoFormError(f"{browser.tab.page.url} asks for a token, and not for a user name.")

    async def _pass(self, form: Form, done: list[str]) -> Form | None:
        """Fill in and send one step. The answer is the next step, if there is one."""
        browser, tab = self.browser, self.browser.tab
        shown = browser.ctx.secrets.placeholders(self.credential)
        values = {
            "user": shown.get("username", ""),
            "password": shown.get("password") or shown["secret_value"],
        }
        if "user" in form.parts:
            browser.ctx.secrets.use_on(await form.parts["user"].call("pageOrigin"), self.credential)
            if not values["user"] and not await form.parts["user"].call("readValue"):
                raise BlockError(
                    f'The site asks for a user name, and "{self.credential}" has none.',
                    hint="Add it on the Credentials page.",
                    retryable=False,
                )
        elif done == ["password"] and values["user"]:
            await self._choose_account(form.parts["password"], values["user"])
        await self._wait_out_wall()
        if "code" in form.parts:
            values["code"] = await one_time_code(browser, self.credential, self.codes)
        tab.alerts = []
        before, loads = await self._complaints(), tab.loads
        typed = [part for part in values if part in form.parts and values[part]]
        for part in typed:
            await self._use(form, "fill", part, values[part])
        if form.step == "password":  # A check's late answer could replace the new session.
            await tab.wait_out_delay("typing")
            await self._leave_for_button()
        # Code boxes often send themselves when the last one is filled.
        now = await form_on(browser)
        if now and (form.step, now.step) == ("user", "password"):
            return now  # Typing the name has unlocked it.
        if form.step != "code" or (
            now and now.step == "code" and not now.is_blank and tab.loads == loads
        ):
            if now and now.step == form.step == "password":
                await _refuse_unmet_field(now.parts["password"])
            if now and "submit" in now.parts:
                await self._use(now, "click", "submit")
            else:
                await self._use(form, "press", form.step, "Enter")
        return await self._outcome(form, done, before, loads)

    async def _leave_for_button(self) -> None:
        """A form may switch its button on only once the last field has been left."""
        form = await form_on(self.browser)
        if (
            form
            and {"submit", "password"} <= form.parts.keys()
            and form.parts["submit"].facts["disabled"]
        ):
            await form.parts["password"].call("leaveField")
            await self.browser.tab.settle()

    async def _choose_account(self, password: Element, username: str) -> None:
        if not (facts := await password.call("accountBeside")):
            return
        account = Element(password.frame, facts)
        fitting = await account.call("choose", username) if facts["tag"] == "select" else []
        if len(fitting) == 1:
            await (await account.handle()).select_option(index=fitting)
        elif username.casefold() not in (shown := await account.call("readValue")).casefold():
            self.browser.ctx.warn(f'The form signs in as "{shown}", and not as "{username}".')

    async def _use(self, form: Form, do: Verb, part: str, value: str | None = None) -> None:
        async def current() -> Element:
            now = await form_on(self.browser)
            return now.parts[part] if now and part in now.parts else form.parts[part]

        await perform_unproven(self.browser, do, current, value)

    async def _wait_out_wall(self) -> None:
        """Some checks pass by themselves. Sending the form past one would waste an attempt."""
        if self.browser.was_handed_back:  # One that was passed may look no different.
            return None
        async for _ in self.browser.tab.poll(targets.PATIENCE / 2):
            with suppress(WallError):
                return await self.browser.refuse_wall()
        return await self.browser.refuse_wall()

    async def _complaints(self) -> dict[str, Any]:
        found = [
            it for _, it in await self.browser.tab.ask_frames("complaints", self.browser.tab.alerts)
        ]
        merged = {kind: [t for it in found for t in it[kind]] for kind in ("marked", "refusing")}
        return merged | {"is_short": all(it["is_short"] for it in found)}

    async def _outcome(
        self, sent: Form, done: list[str], before: dict[str, Any], loads: int
    ) -> Form | None:
        browser, tab = self.browser, self.browser.tab
        said: list[str] = []
        async for spent in tab.poll(targets.PATIENCE):
            await tab.settle(targets.PATIENCE, still_ms=200)
            form, now = await form_on(browser), await self._complaints()
            old = [] if tab.loads != loads else before["marked"] + before["refusing"]
            refusing = [text for text in now["refusing"] if text not in old]
            said = refusing or [text for text in now["marked"] if text not in old]
            # A message in other words may be about something that went before.
            is_said = bool(refusing or (said and spent > OTHER_NEWS_SECONDS))
            is_back = form and form.step == "password" and form.signature == sent.signature
            is_out = not await tab.ask_frames("showsSignOut" if is_back else "offersSignOut")
            steps_ahead = {"code", "password"} if is_out else {"code"}
            if form and form.step in steps_ahead - set(done) and not refusing:
                return form
            if not is_out and not (
                form and form.step == sent.step and (said or tab.loads == loads)
            ):
                return None
            if tab.status >= 500:
                raise BlockError(f"The site answered the sign-in with an error ({tab.status}).")
            if form and form.step == "user" != sent.step and form.signature not in self.signatures:
                form = None  # Some other form with an email field.
            # A script may change the address long before it takes its filled form away.
            came_back = form and form.is_blank and tab.loads != loads
            if form and (is_said or (came_back and spent > targets.SECOND_LOOK)):
                break
            signs = None if form else await call(tab.page.main_frame, "signsOfFailure")
            if signs and signs["denial"]:
                said = [signs["denial"]]
                break
            is_telling = now["is_short"] or tab.alerts or (signs and signs["offers_sign_in"])
            if not form and (tab.status >= 400 or (refusing and is_telling)):
                break
            is_between = await call(tab.page.main_frame, "isBetweenSteps")
            if not form and sent.step != "user" and not is_between:
                await browser.refuse_wall()
                if spent > 0 or len(await tab.text()) > 100:
                    return None
        else:
            if not form and sent.step != "user":
                return None
        if not said:
            if not await form_on(browser) and await offers_sign_out(browser):
                return None
            await browser.refuse_wall()
        asks_again = form and form.step == "code" and sent.step == "code"
        if asks_again and 0 < codes_typed(browser.ctx) < MAX_CODES:
            note_wrong_code(browser.ctx, said[0] if said else "")
            return form
        raise self._refusal(sent, said)

    def _refusal(self, sent: Form, said: list[str]) -> BlockError:
        what = "the one-time code for" if sent.step == "code" else "the credential"
        why = f'It says: "{said[0]}"' if said else "It did not let the sign-in go further."
        return self.refusal(what, why)

    def refusal(self, what: str, why: str, url: str = "") -> BlockError:
        ctx, site = self.browser.ctx, urlsplit(url).netloc or self.browser.site
        reason = f'{site} refused {what} "{self.credential}". {why}'
        ctx.kept.setdefault("refused", {})[f"{ctx.run.id} {self._who} {site}"] = reason
        return BlockError(reason, hint="Check it on the Credentials page.", status="terminated")


async def _refuse_unmet_field(password: Element) -> None:
    if name := await password.call("unmetField"):
        raise BlockError(
            f'The sign-in form also needs "{name}".',
            hint="Add a step for it to this block's actions.",
            retryable=False,
        )


async def _given(element: Element) -> Element:
    return element


async def sign_in_again(browser: BlockSession, known: dict[str, Any]) -> bool:
    """False if the session turns out to be signed in still."""
    browser.ctx.log(f"The session on {browser.site} had lapsed. Signing in again.")
    # It sends nothing that could not be sent twice, whatever the block goes on to do.
    quiet = BlockSession(browser.ctx, browser.session, browser.tab, "retry")
    browser.tab.trail_id = ""
    async with browser.session.signing_in:
        await quiet.go(known["url"])
        codes = CodeSource(**known["codes"])
        return await SignIn(quiet, known["credential"], known["url"], codes).run()
