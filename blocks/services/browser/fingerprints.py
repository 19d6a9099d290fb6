"""Notes what a control is like, and recognises it later. A doubtful match is no match."""

import re
from typing import Any

from blocks.services.browser import targets
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element
from blocks.services.browser.learned import Fingerprint
from blocks.services.browser.tab import Tab
from blocks.services.browser.targets import NotFoundError, purpose_of
from blocks.services.browser.templating import Inputs

INTERCHANGEABLE = {"button", "link", "menuitem", "tab", ""}


async def take(tab: Tab, element: Element, do: str, inputs: Inputs) -> tuple[Fingerprint, bool]:
    """The fingerprint, and whether picking this control took a look at the page's data."""
    facts, name = await element.call("fingerprint"), element.called
    twins = (await targets.look(tab, Target(words=name), purpose_of(do))).count if name else 0
    others = [cell for cell in facts["cells"] if cell != name]
    row = ""
    if facts["in_table"] or twins > 1:
        # A cell that is just an input tells rows apart better than one that mentions it.
        given = [cell for cell in others if inputs.explains(cell)]
        for cell in sorted(given, key=lambda cell: cell not in inputs.values.values()):
            named = {"words": name} if name else {}
            if (await targets.look(tab, Target(**named, row=cell), purpose_of(do))).count == 1:
                row = cell
                break
    is_data = bool(others) and (twins > 1 or (facts["in_table"] and not inputs.explains(name)))
    texts = {"name": name, "row": row, "section": facts["section"], "href": facts["href"]}
    masked = inputs.ctx.secrets.mask(texts)
    plain = {key: facts[key] for key in Fingerprint.model_fields if key in facts}
    templates = {key: inputs.template(text) for key, text in masked.items()}
    return Fingerprint(**plain | templates, had_twins=twins > 1 and not row), is_data and not row


async def recognise(tab: Tab, known: Fingerprint, do: str, inputs: Inputs) -> Element:
    keys = ("name", "row", "section", "href")
    now = known.model_copy(update={key: inputs.render(getattr(known, key)) for key in keys})
    if (known.row and not now.row.strip()) or (known.name and not now.name.strip()):
        raise NotFoundError("The value that names its control is empty.")
    patience = targets.PATIENCE / 2
    async for spent in tab.poll(patience):
        is_calm = spent >= min(targets.SECOND_LOOK, patience) and not tab.is_busy(targets.PATIENCE)
        found = await _by_name(tab, now, do) if now.name else []
        # A name that comes from the data is the whole point, so nothing else may stand in for it.
        if not found and (not now.name or (is_calm and now.name == known.name)):
            found = await _by_other_marks(tab, now, do)
        if len(found) == 1:
            return found[0]
    raise NotFoundError("Its control is no longer on the page, or cannot be told from another.")


async def _described(tab: Tab, do: str, row: str, **parts: Any) -> list[tuple[Element, Any]]:
    target = Target(**parts, **({"row": row} if row else {}))
    matches = await targets.look(tab, target, purpose_of(do))
    exact = [it for it in matches.elements if it.facts["exact"]]
    return [(element, await element.call("fingerprint")) for element in exact]


async def _by_name(tab: Tab, known: Fingerprint, do: str) -> list[Element]:
    found = []
    for element, facts in await _described(tab, do, known.row, words=known.name):
        roles = {known.role, facts["role"]}
        is_same_kind = len(roles) == 1 or (roles <= INTERCHANGEABLE and facts["is_control"])
        marks = ("id", "field_name", "test_id", "href")
        agrees = any(getattr(known, key) and getattr(known, key) == facts[key] for key in marks)
        # Among twins only the surroundings count: ids and places are what redesigns swap.
        if known.had_twins:
            is_same_place = known.section == facts["section"] and (known.section or agrees)
        else:
            is_same_place = known.section == facts["section"] or agrees or known.row
            is_same_place = is_same_place or not (known.section and facts["section"])
        if is_same_kind and is_same_place:
            found.append(element)
    return found


async def _by_other_marks(tab: Tab, known: Fingerprint, do: str) -> list[Element]:
    """Only marks that say what a control does: where it leads, or what the server calls it."""
    if known.href:
        key, css = "href", f'a[href="{_escaped(known.href)}"]'
    elif do != "click" and re.fullmatch(r"[A-Za-z_-]{3,}", known.field_name):
        key, css = "field_name", f'[name="{known.field_name}"]'
    elif not known.name:
        key, css = "looks", known.as_target()["css"]
    else:
        return []
    return [
        element
        for element, facts in await _described(tab, do, known.row, css=css)
        if all(facts[mark] == getattr(known, mark) for mark in (key, "role", "type"))
        and (known.name or not element.called)
    ]


def _escaped(text: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", text)
