"""Warns where a listing that was read may not be the whole of it, or the one that was meant."""

from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.listings.pages import Pager
from blocks.services.browser.listings.views import Listing

ROUND_SIZE = 5  # Of which a page's size is a multiple.
PAGER_HINT = "Name the link to the next page (next_page), or use the site's export."
DOUBTS = {
    "stacked": (
        "The table has several lines of headings, and each line under them was read as a row."
        " If a record takes several lines, put two headings that stand over each other in Columns."
        " If not, put one there as the result names it."
    ),
    "nested": (
        "Each card holds a list of its own, whose values were put side by side."
        ' For a row for each item, put "Group" in Columns. For a row for each card, put "Title".'
    ),
    "folded": (
        "Some of the table's groups or branches are folded, and their rows were not read."
        " Add a step that unfolds them."
    ),
    "headings": (
        "The table has other headings further down. They and the rows under them were read"
        " under the first ones."
    ),
    "continued": "A table with no headings follows this one and may continue it. It was not read.",
}


async def warn_of_rows(browser: BlockSession, listing: Listing) -> None:
    for doubt in await listing.root.call("doubtsAboutRows"):
        browser.ctx.warn(DOUBTS[doubt])
    if unread := await listing.root.call("unreadColumns"):
        browser.ctx.warn(f"The icons under {listed(unread)} have no names, so they read as blank.")


def warn_of_others(browser: BlockSession, listing: Listing) -> None:
    facts = listing.root.facts
    if facts["twins"]:
        kind = "list" if facts["is_cards"] else "table"
        browser.ctx.warn(
            f"The page has several {kind}s with these columns, and only the biggest was read."
            f" Name each {kind} by its heading."
        )
    if facts["rival"]:
        browser.ctx.warn(
            f"The page also has another list, with {listed(facts['rival'])}, which was not read."
            " Say which one is meant, by its heading or its columns."
        )


def warn_of_guesses(browser: BlockSession, names: list[str]) -> None:
    if names:
        browser.ctx.warn(
            "Some cards lack a value, and nothing shows which."
            f" What is under {listed(names)} may belong in the next column."
        )


def warn_of_count(browser: BlockSession, read: int, pager: Pager) -> None:
    """A list with no pager may just stop, and then it does so at a round number."""
    if read in (*pager.counts, pager.total):
        return
    if pager.leaves_out_rows(read):
        browser.ctx.warn(f'Read {read:,} rows, and the page says: "{pager.cut_short}"')
    if pager.untried and not pager.is_there:
        browser.ctx.warn(
            f"Read {read:,} rows. {pager.untried} may lead to more, which was not tried."
            f" {PAGER_HINT}"
        )
    if not pager.counts:
        return
    if read and read % ROUND_SIZE == 0 and pager.counts[0] > read:
        browser.ctx.warn(
            f"Read {read:,} rows, but the page speaks of {pager.counts[0]:,}."
            " Narrow the list down, or have it show more rows."
        )


def listed(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
