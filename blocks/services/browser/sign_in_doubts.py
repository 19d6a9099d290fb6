"""What speaks against a sign-in whose form has gone, and that the site has not refused in words."""

from blocks.services.browser import targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.inpage import call
from blocks.services.browser.sign_in_form import offers_sign_out
from blocks.services.browser.tab import Tab

DOUBT_SECONDS = 4  # For an application to ask who the user is, and draw its menus anew.


async def kept_by_site(browser: BlockSession) -> set[str]:
    """Its cookies and stored values, of which a sign-in seldom leaves all as they were."""
    cookies = await browser.tab.page.context.cookies()
    stored = await browser.tab.ask_frames("storedValues")
    return {f"{it['name']}={it['value']}" for it in cookies} | {text for _, text in stored}


async def doubt_about_sign_in(browser: BlockSession, kept_before: set[str]) -> str:
    tab = browser.tab
    signs = await call(tab.page.main_frame, "signsOfFailure")
    if signs and signs["demand"]:
        return f'It says: "{signs["demand"]}"'
    if signs and signs["offers_sign_in"] and await _keeps_offering(browser):
        return "It still offers to sign in."
    if await _stays_blank(tab):
        return "Its page stayed blank."
    if await _leaves_no_trace(browser, kept_before):
        return "It has begun no new session, and offers no way to sign out."
    return ""


async def _stays_blank(tab: Tab) -> bool:
    async for _ in tab.poll(targets.PATIENCE):
        if tab.downloads or await tab.ask_frames("showsAnything"):
            return False
    return True


async def _keeps_offering(browser: BlockSession) -> bool:
    tab = browser.tab
    async for _ in tab.poll(min(DOUBT_SECONDS, targets.PATIENCE)):
        signs = await call(tab.page.main_frame, "signsOfFailure")
        if (signs and not signs["offers_sign_in"]) or await offers_sign_out(browser):
            return False
    return True


async def _leaves_no_trace(browser: BlockSession, kept_before: set[str]) -> bool:
    async for _ in browser.tab.poll(targets.SECOND_LOOK):
        if await offers_sign_out(browser) or await kept_by_site(browser) - kept_before:
            return False
    return not browser.tab.downloads
