"""Finds the listing that a block means."""

from blocks.services.browser.inpage import Element
from blocks.services.browser.listings.views import Listing
from blocks.services.browser.tab import Tab


async def main_listing(tab: Tab, columns: list[str]) -> Listing | None:
    """Of all frames, the one with most of these columns, or else with most in it."""
    found = await tab.ask_frames("openListing", None, columns)
    best = max(found, key=lambda it: (it[1]["shared"], it[1]["worth"]), default=None)
    return Listing(tab, Element(*best)) if best else None


async def listing_at(tab: Tab, anchor: Element, columns: list[str]) -> Listing | None:
    facts = await anchor.call("openListing", columns)
    return Listing(tab, Element(anchor.frame, facts)) if facts else None
