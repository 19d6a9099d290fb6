"""The login block's job: by written actions, else by the built-in sign-in, else by its goal."""

from dataclasses import replace

from blocks.errors import BlockError
from blocks.secrets import PLACEHOLDER
from blocks.services.browser import recovery
from blocks.services.browser.actions import follow_one
from blocks.services.browser.block_session import BlockSession, web_address
from blocks.services.browser.gates import ChallengeError, origin_of
from blocks.services.browser.options import CodeSource, Job
from blocks.services.browser.otp import is_waiting_for_person
from blocks.services.browser.session import gates_of
from blocks.services.browser.sign_in import NoFormError, SignIn
from blocks.services.browser.sign_in_form import form_on
from blocks.services.browser.strategies import act


async def arrive(browser: BlockSession, url: str | None, credential: str | None) -> None:
    ctx, name = browser.ctx, credential or credential_among(browser)
    if name and url and ctx.secrets.credential(name).certificate:
        browser.tab = await browser.session.show_certificate(ctx, web_address(url), name)
    if name and url and await _forget_other_password(browser, web_address(url), name):
        browser.tab = await browser.session.tab(ctx)
    try:
        await _open(browser, url)
    except ChallengeError as challenge:
        if name is None:
            raise
        sign_in = SignIn(browser, name, challenge.url, CodeSource())
        sign_in.refuse_known_refusal(challenge.url)
        await browser.session.answer_challenges(ctx, challenge.url, name)
        try:
            await _open(browser, url)
        except ChallengeError as again:
            await browser.session.answer_challenges(ctx, challenge.url, None)
            why = "It asked for the password again."
            raise sign_in.refusal("the credential", why, again.url) from None


async def _forget_other_password(browser: BlockSession, url: str, name: str) -> bool:
    """The browser would go on answering as the last user for as long as its session lasts."""
    names = gates_of(browser.ctx, "passwords")
    if names.get(origin_of(url), name) == name:
        return False
    del names[origin_of(url)]
    await browser.session.restart(browser.ctx)
    return True


async def _open(browser: BlockSession, url: str | None) -> None:
    if is_waiting_for_person(browser.ctx):
        # Starting again would have the site send another code.
        await browser.session.return_to_place(browser.ctx, browser.tab)
        if (form := await form_on(browser)) and "code" in form.parts:
            return
    await recovery.arrive(browser, url)


async def log_in(browser: BlockSession, job: Job, credential: str | None, url: str | None) -> None:
    ctx = browser.ctx
    name = credential or credential_among(browser)
    if name is None and (job.actions or job.goal):
        return await act(browser, job)
    if name is None:
        raise BlockError(
            "No credential is chosen.",
            hint="Choose one, or list a credential parameter under parameters.",
            retryable=False,
        )
    url = web_address(url) if url else ctx.decide("url", lambda: browser.tab.page.url)
    sign_in = SignIn(browser, name, url, job.codes)
    for action in job.actions[browser.steps_done :]:
        if not is_waiting_for_person(ctx):
            await follow_one(browser, action)
        browser.steps_done += 1
    if any(PLACEHOLDER.search(str(action.value)) for action in job.actions):
        form = await form_on(browser)  # The actions typed the password, and it is not sent twice.
        if form and form.step == "password":
            raise BlockError(
                f'{browser.site} refused the credential "{name}".', status="terminated"
            )
        if form is None:
            return ctx.summarize("Signed in")
    if await _passed_gate(browser, sign_in):
        return ctx.summarize("Signed in")
    try:
        is_new = await sign_in.run()
    except NoFormError:
        if not (job.goal and ctx.settings.model):
            raise
        await browser.refuse_wall()
        goal = f"{job.goal}\nSign in once, with {ctx.secrets.placeholders(name)}."
        return await act(browser, replace(job, actions=[], goal=goal))
    if sign_in.is_in_doubt:
        return ctx.summarize("Sent the sign-in")
    return ctx.summarize("Signed in" if is_new or browser.was_handed_back else "Still signed in")


async def _passed_gate(browser: BlockSession, sign_in: SignIn) -> bool:
    """Whether the browser's own answer to the site was all that it took."""
    ctx, tab, name = browser.ctx, browser.tab, sign_in.credential
    origins = {origin_of(sign_in.url), origin_of(tab.page.url)}
    passwords, certificates = gates_of(ctx, "passwords"), gates_of(ctx, "certificates")
    if name not in {names.get(it) for names in (passwords, certificates) for it in origins}:
        return False
    if tab.status >= 500:
        raise BlockError(f"The site answered the sign-in with an error ({tab.status}).")
    if tab.status >= 400:
        await browser.session.answer_challenges(ctx, tab.page.url, None)
        raise sign_in.refusal("the credential", f"It answered with status {tab.status}.")
    if not ctx.secrets.credential(name).password:
        return True
    return name in passwords.values() and not await form_on(browser)


def credential_among(browser: BlockSession) -> str | None:
    """The name of the first credential that the block was handed."""
    for value in browser.ctx.handed().values():
        if (
            isinstance(value, dict)
            and "name" in value
            and {"password", "secret_value"} & set(value)
        ):
            return str(value["name"])
    return None
