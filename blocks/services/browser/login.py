"""The login block's job: by written actions, else by the built-in sign-in, else by its goal."""

from typing import TYPE_CHECKING

from blocks.errors import BlockError
from blocks.secrets import PLACEHOLDER
from blocks.services.browser.actions import follow
from blocks.services.browser.block_session import Visit, web_address
from blocks.services.browser.otp import CodeSource, is_waiting_for_person
from blocks.services.browser.sign_in import NoFormError, SignIn, form_on
from blocks.services.browser.strategies import act

if TYPE_CHECKING:
    from blocks.catalog.website.login import Login


async def arrive(visit: Visit, block: "Login") -> None:
    if is_waiting_for_person(visit.ctx):
        # Starting again would have the site send another code.
        await visit.session.return_to_place(visit.ctx, visit.tab)
        if (form := await form_on(visit)) and "code" in form.parts:
            return
    await visit.arrive(block.url)


async def log_in(visit: Visit, block: "Login") -> None:
    ctx = visit.ctx
    name = block.credential or credential_among(visit)
    if name is None and (block.actions or block.navigation_goal):
        return await act(visit, block)
    if name is None:
        raise BlockError(
            "No credential is chosen.",
            hint="Choose one, or list a credential parameter under parameters.",
            retryable=False,
        )
    url = web_address(block.url) if block.url else ctx.decide("url", lambda: visit.tab.page.url)
    sign_in = SignIn(visit, name, url, CodeSource.of(block))
    for action in block.actions[visit.steps_done :]:
        if not is_waiting_for_person(ctx):
            await follow(visit, [action])
        visit.steps_done += 1
    if any(PLACEHOLDER.search(str(action.value)) for action in block.actions):
        form = await form_on(visit)  # The actions typed the password, and it is not sent twice.
        if form and form.step == "password":
            raise BlockError(f'{visit.site} refused the credential "{name}".', status="terminated")
        if form is None:
            return ctx.summarize("Signed in")
    try:
        is_new = await sign_in.run()
    except NoFormError:
        if not (block.navigation_goal and ctx.settings.model):
            raise
        await visit.refuse_wall()
        goal = f"{block.navigation_goal}\nSign in once, with {ctx.secrets.placeholders(name)}."
        return await act(visit, block.model_copy(update={"actions": [], "navigation_goal": goal}))
    return ctx.summarize("Signed in" if is_new or visit.was_handed_back else "Still signed in")


def credential_among(visit: Visit) -> str | None:
    """The name of the first credential that the block was handed."""
    for value in visit.ctx.handed().values():
        if (
            isinstance(value, dict)
            and "name" in value
            and {"password", "secret_value"} & set(value)
        ):
            return str(value["name"])
    return None
