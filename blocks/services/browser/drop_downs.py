"""Finds an option in a drop-down that a script draws, searches or fills bit by bit."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field

from blocks.services.browser import controls, targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element, GoneError
from blocks.services.browser.option_names import Fit, fit_of

SEARCHING = re.compile(r"(searching|loading)\W*", re.I)
ALWAYS_OPEN = ("listbox", "group", "radiogroup")
OPENING_SECONDS = 0.6
SEARCH_SECONDS = 2  # For a search to begin, where the widget waits for more keys first.
FETCHING_SECONDS = 1  # For a list that was scrolled to its end to ask for more.
CLOSING_MS = 400
MOST_SCROLLS = 500
MOST_BRANCHES = 200


@dataclass
class Offer:
    matches: list[Element]  # Those that fit best.
    is_exact: bool
    names: list[str]  # Of all that are drawn.

    @property
    def labels(self) -> set[str]:
        return {match.called for match in self.matches}


def check_is_meant(browser: BlockSession, element: Element, option: str, lines: list[str]) -> None:
    """`lines` are the text of the only option that has the wanted words."""
    fit, label = fit_of(option, lines), " ".join(lines)
    if fit is Fit.OTHER:
        raise targets.NotFoundError(
            f'The {element} has no option "{option}".',
            hint=f'The nearest is "{label}". If that is meant, write it in full.',
        )
    if fit is Fit.LIKELY:
        browser.ctx.warn(f'The {element} has no option just "{option}", so "{label}" was chosen.')


def no_option(element: Element, option: str, alike: list[str], offered: list[str]) -> Exception:
    problem = "several options like" if alike else "no option"
    labels = alike or offered
    listed = ", ".join(f'"{label}"' for label in labels[:12])
    listed += f" and {len(labels) - 12:,} more" if len(labels) > 12 else ""
    return targets.NotFoundError(
        f'The {element} has {problem} "{option}".', hint=f"It offers {listed}." if listed else ""
    )


@dataclass
class DropDown:
    browser: BlockSession
    element: Element
    option: str
    after: Element | None = None  # The option that was chosen just before.
    offered: set[str] = field(default_factory=set)
    chosen: Element | None = None

    async def choose(self) -> None:
        offer = first = await self.open()
        box = None if offer.is_exact else await self.element.call("searchBox")
        if box:
            offer = await self._search(Element(self.element.frame, box), self.option)
        if not offer.is_exact:
            await self._unfold()
            offer = await self._scroll_through()
        if box and not offer.matches and first.names:  # It may search by something else.
            await self._search(Element(self.element.frame, box), "")
            offer = await self._scroll_through()
        if not (offer.names or first.names):
            # The options were in sight all along, or are in another frame.
            found = await targets.find(self.browser.tab, Target(words=self.option), "option")
            # A link or a button elsewhere on the page may happen to have the same words.
            role = found.facts["role"]
            if (box and role == "button") or (role == "link" and await found.call("leadsToPage")):
                raise no_option(self.element, self.option, [], [])
            if not found.facts["exact"]:
                check_is_meant(self.browser, self.element, self.option, await found.call("linesOf"))
            if role == "checkbox":  # A click would untick one that is chosen.
                return await controls.tick(self.browser, found, wanted=True)
            return await controls.click(self.browser, found)
        # Two options of one name may be two customers.
        if len(offer.matches) != 1:
            alike = [match.called for match in offer.matches]
            raise no_option(self.element, self.option, alike, first.names or offer.names)
        [match] = offer.matches
        self.chosen = match
        if not offer.is_exact:
            check_is_meant(self.browser, self.element, self.option, await match.call("linesOf"))
        await self.element.call("noteChosenFrom", match.facts["number"])
        if not await self._is_chosen(match):
            await controls.click(self.browser, await self._in_sight(match))
        return None

    async def _is_chosen(self, match: Element) -> bool:
        """Some lists call the option under the pointer "selected", so the field must show it."""
        if match.facts["is_ticked"]:
            return True
        if not match.facts["is_chosen"] or self.element.facts["role"] in ALWAYS_OPEN:
            return bool(match.facts["is_chosen"])
        shown = await self.element.call("shownValue")
        return self.option.casefold() in shown["around"].casefold()

    async def _in_sight(self, match: Element) -> Element:
        """A list that is scrolled may draw its options anew, or give their boxes to others."""
        if not await match.call("revealOption"):
            return match
        await self.browser.tab.settle(still_ms=200)
        again = (await self._offer()).matches
        if [it.called for it in again] != [match.called]:
            raise GoneError
        return again[0]

    async def _offer(self) -> Offer:
        found = await self.element.call("optionsLike", self.option)
        matches = [Element(self.element.frame, facts) for facts in found["matches"]]
        self.offered.update(found["names"])
        return Offer(matches, found["is_exact"], found["names"])

    async def open(self) -> Offer:
        tab, element = self.browser.tab, self.element
        is_open = element.facts["role"] in ALWAYS_OPEN or await element.call("isExpanded")
        with suppress(GoneError):
            if self.after and not is_open:
                await tab.settle(still_ms=CLOSING_MS)
                is_open = await self.after.call("isStillOffered")
        if not (is_open and (await self._offer()).names):
            await controls.click(self.browser, element)
        offer = await self._opened(OPENING_SECONDS if element.takes_typing else SEARCH_SECONDS)
        if offer.names or is_open or element.takes_typing or await element.call("searchBox"):
            return offer
        in_sight = await targets.look(tab, Target(words=self.option), "option")
        if not in_sight.count or await element.call("saysItIsShut"):
            await (await element.handle()).press("ArrowDown")  # The keyboard's way to open it.
            offer = await self._opened(OPENING_SECONDS)
        return offer

    async def _opened(self, seconds: float) -> Offer:
        async for _ in self.browser.tab.poll(seconds):
            await self.browser.tab.settle(targets.PATIENCE)
            if (offer := await self._offer()).names:
                break
        return offer

    async def _search(self, box: Element, text: str) -> Offer:
        await controls.type_keys(box, text)
        offer = await self._results()
        if text and not offer.is_exact:
            # The answers to earlier keys may have come last, so the whole text is asked for again.
            await box.frame.page.keyboard.press("Backspace")
            await self.browser.tab.settle(targets.PATIENCE)
            await box.frame.page.keyboard.type(text[-1])
            offer = await self._results()
        return offer

    async def _results(self) -> Offer:
        tab = self.browser.tab
        async for spent in tab.poll(targets.PATIENCE):
            await tab.settle(targets.PATIENCE)
            offer = await self._offer()
            if offer.is_exact and spent:
                break
            is_at_work = tab.is_busy(targets.PATIENCE) or any(map(SEARCHING.fullmatch, offer.names))
            if spent > min(SEARCH_SECONDS, targets.PATIENCE) and not is_at_work:
                break
        return offer

    async def _unfold(self) -> None:
        """All branches of a tree, since two of them may have an option of one name."""
        for _ in range(MOST_BRANCHES):
            if not (arrow := await self.element.call("foldedBranch")):
                return
            with suppress(GoneError):
                await controls.click(self.browser, Element(self.element.frame, arrow))
            await self.browser.tab.settle(targets.PATIENCE, still_ms=200)

    async def _scroll_through(self) -> Offer:
        """Stops at an exact match. One that fits in part only counts if there is no other."""
        alike = await self._scroll_until(set())
        offer = await self._offer()
        if offer.is_exact or not alike:
            return offer
        if len(alike) > 1:
            raise no_option(self.element, self.option, sorted(alike), [])
        if not offer.matches:
            await self._scroll_until(alike)
        return await self._offer()

    async def _scroll_until(self, labels: set[str]) -> set[str]:
        """The labels that were passed and fit in part."""
        alike: set[str] = set()
        await self.element.call("scrollOptions", -MOST_SCROLLS)
        last_names, idle, moved_at = None, 0, 0.0
        for _ in range(MOST_SCROLLS):
            await self.browser.tab.settle(targets.PATIENCE, still_ms=30)
            offer = await self._offer()
            alike |= offer.labels
            if offer.is_exact or offer.labels & labels:
                break
            # A list that has just opened, or is still being drawn, may not move at once.
            has_moved = await self.element.call("scrollOptions", 0.9)
            idle = 0 if has_moved or offer.names != last_names else idle + 1
            moved_at = time.monotonic() if has_moved else moved_at
            if idle > 2 and time.monotonic() - moved_at > FETCHING_SECONDS:
                break
            last_names = offer.names
        return alike
