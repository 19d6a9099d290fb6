"""Finds values in a document by the captions beside them, or by patterns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

import re2
from pydantic import Field, model_validator

from blocks.errors import BlockError, did_you_mean
from blocks.fields import Advanced, Model
from blocks.language.numbers import CURRENCY
from blocks.services.documents.figures import Notation, amounts_in, dates_in
from blocks.services.documents.layout import Box, Page, cell_under, text_of
from blocks.services.documents.page_tables import is_figure, is_heading_line

SPACES = str.maketrans("\u00a0\u202f\u2009", "   ")
NAMES_A_NUMBER = re.compile(r"(#|\bno|nr|n[°º]|number|nummer|num[eé]ro)\.?:?$", re.IGNORECASE)
IDENTIFIER = re.compile(r"\S*\d\S*(?: \S*\d\S*)*")
OTHER_CAPTION = re.compile(r"[^\W\d][^\d:]{0,30}:(\s|$)")
REST_OF_CAPTION = re.compile(r"\(.*\):?|[^\d:]*:|[a-zà-ÿ][^\d]*|[\d.,]+ ?%:?")


class Place(Model):
    after: str | None = Field(
        None, title="Comes after", description="The words before it, like Total due."
    )
    type: Literal["text", "amount", "date"] = Field(
        "text", title="It is", description="An amount is given as 1200.00, a date as 2026-01-31."
    )
    below: Annotated[str | None, Advanced()] = Field(None, title="Or stands below")
    pattern: Annotated[str | None, Advanced()] = Field(
        None, title="Or fits a pattern", description="A regular expression, or its first group."
    )
    before: Annotated[str | None, Advanced()] = Field(None, title="Ends before")
    if_several: Annotated[Literal["fail", "first", "last"], Advanced()] = Field(
        "fail", title="If several places fit equally"
    )
    required: Annotated[bool, Advanced()] = Field(True, title="Fail if it is not found")

    @model_validator(mode="before")
    @classmethod
    def _text_is_a_caption(cls, given: Any) -> Any:
        return {"after": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(bool(way and way.strip()) for way in (self.after, self.below, self.pattern)) != 1:
            raise ValueError("Say how to find it with one of after, below and pattern.")
        return self

    @property
    def caption(self) -> str:
        return (self.after or self.below or "").strip().rstrip(":")


@dataclass(frozen=True, order=True)
class Fit:
    """How well a place fits. Less is better, and an earlier part counts for more."""

    heads_a_column: bool
    in_other_words: int  # On how many sides the caption runs on into other words.
    is_below: bool


class Finder:
    def __init__(self, pages: list[Page], captions: list[str]) -> None:
        self.pages = pages
        self.captions = {caption.casefold() for caption in captions}
        self.text = "\n".join(map(text_of, pages)).translate(SPACES)
        self.notation = Notation([self.text])

    def values(self, place: Place) -> list[str]:
        """The different values at the places that fit best, in the order of the pages."""
        found = self._by_pattern(place) if place.pattern else self._by_caption(place)
        typed = [(fit, value) for fit, text in found if (value := self._typed(place, text))]
        best = min((fit for fit, _ in typed), default=None)
        values = [value for fit, value in typed if fit == best]
        if values and place.if_several != "fail":
            values = [values[0 if place.if_several == "first" else -1]]
        return list(dict.fromkeys(self._written(place, value) for value in values))

    def _typed(self, place: Place, text: str) -> str | None:
        if place.before:
            text = re.split(re.escape(place.before), text, flags=re.IGNORECASE)[0]
        if place.type == "text":
            return text.strip()
        found = dates_in(text) if place.type == "date" else amounts_in(text)
        return found[0][0] if found else None

    def _written(self, place: Place, value: str) -> str:
        if place.type == "amount":
            return f"{self.notation.amount(value):f}"
        return self.notation.date(value).isoformat() if place.type == "date" else value

    def _by_pattern(self, place: Place) -> Iterator[tuple[Fit, str]]:
        options = re2.Options()
        options.log_errors = False
        try:
            pattern = re2.compile(f"(?m){place.pattern}", options)
        except re2.error:
            hint = "Look-ahead, look-behind and back-references are not supported."
            raise BlockError(f'"{place.pattern}" is not a valid pattern.', hint=hint) from None
        text = "\n".join(" ".join(line.split()) for line in self.text.split("\n"))
        matches = list(pattern.finditer(text))
        # A pattern has always meant its first match.
        for match in matches[-1:] if place.if_several == "last" else matches[:1]:
            yield Fit(False, 0, False), match.group(1 if pattern.groups else 0) or ""

    def _by_caption(self, place: Place) -> Iterator[tuple[Fit, str]]:
        written = r"\s+".join(map(re.escape, place.caption.split()))
        ends = r"(?![^\W\d])" if written[-1:].isalpha() else ""
        caption = re.compile(rf"(?<!\w){written}{ends}(?P<colon>\.? ?:)?", re.IGNORECASE)
        for page in self.pages:
            for at, line in enumerate(page):
                for column, cell in enumerate(line):
                    for hit in caption.finditer(cell.text.translate(SPACES)):
                        yield from self._around(place, page, at, column, hit)

    def _around(
        self, place: Place, page: Page, at: int, column: int, hit: re.Match[str]
    ) -> Iterator[tuple[Fit, str]]:
        cell, rest = page[at][column], hit.string[hit.end() :].strip()
        beside = _joined_to_currency(page[at][column + 1 :])
        runs_on = not hit["colon"] and bool(re.match(r"[^\W\d]{2}|\(", rest))
        sides = bool(hit.start()) + runs_on
        if beside is not None and not hit["colon"] and REST_OF_CAPTION.fullmatch(rest):
            rest = ""
        is_heading = not rest and _is_heading(page, at, cell)
        if not place.below and rest:
            yield Fit(False, sides, False), _first_value(rest, place.caption)
        elif not (place.below or beside is None or is_heading or self._is_caption(beside)):
            yield Fit(False, sides, False), _first_value(beside, place.caption)
            if place.type == "text" or not beside or re.search(r"\d", beside):
                return
        if place.below or not rest:
            under = _cells_under(page, at, _part_of(cell, hit), is_heading and not place.below)
            for value in under:
                if not self._is_caption(value.text):
                    yield Fit(len(under) > 1, sides, True), value.text

    def _is_caption(self, text: str) -> bool:
        return (
            bool(OTHER_CAPTION.match(text))
            or text.endswith(":")
            or text.casefold() in self.captions
        )


def _joined_to_currency(cells: list[Box]) -> str | None:
    """The first cell. Accounts set the currency sign apart from its amount."""
    if len(cells) > 1 and re.fullmatch(CURRENCY, cells[0].text):
        return f"{cells[0].text} {cells[1].text}"
    return cells[0].text.translate(SPACES) if cells else None


def _part_of(cell: Box, hit: re.Match[str]) -> Box:
    width = (cell.right - cell.left) / len(cell.text)
    return replace(cell, left=cell.left + hit.start() * width, right=cell.left + hit.end() * width)


def _is_heading(page: Page, at: int, cell: Box) -> bool:
    """Whether the line is all captions, with the values under them."""
    if not is_heading_line(page[at]) or any(re.search(r"\d", it.text) for it in page[at][1:]):
        return False
    under = [cell_under(page, at, heading) for heading in page[at]]
    has_digits = [bool(it and re.search(r"\d", it.text)) for it in under]
    # With two columns, "Customer  Acme" above "Order  12" is a list of captions.
    return has_digits[0] or (any(has_digits) and (len(under) > 2 or cell is page[at][-1]))


def _cells_under(page: Page, at: int, caption: Box, whole_column: bool) -> list[Box]:
    first = cell_under(page, at, caption)
    if not first or not whole_column or not is_figure(first.text):
        return [first] if first else []
    at = next(index for index, line in enumerate(page) if any(it is first for it in line))
    second = cell_under(page, at, first)
    return [first, second] if second and is_figure(second.text) else [first]


def _first_value(text: str, caption: str) -> str:
    """`text` up to where the line goes on to something else."""
    text = re.split(r" [|·•] ", text)[0]
    identifier = IDENTIFIER.match(text)
    if identifier and NAMES_A_NUMBER.search(caption):
        return identifier[0].rstrip(",;")
    following = re.search(r"(?<=\d),? [^\W\d][^\d:]{0,30}:(\s|$)| [^\W\d]+:(\s|$)", text)
    return text[: following.start()] if following else text


def find_all(pages: list[Page], places: dict[str, Place], filename: str) -> dict[str, str | None]:
    finder = Finder(pages, [place.caption for place in places.values()])
    found: dict[str, str | None] = {}
    for name, place in places.items():
        try:
            values = finder.values(place)
        except ValueError as error:
            raise BlockError(f'"{name}" in "{filename}": {error}', retryable=False) from None
        if len(values) > 1:
            listed = ", ".join(f'"{value}"' for value in values[:5])
            raise BlockError(
                f'Several places in "{filename}" fit "{name}" equally: {listed}.',
                hint="Give more of its caption, or set if_several to first or last.",
                retryable=False,
            )
        if not values and place.required:
            raise _not_found(name, place, pages, filename)
        found[name] = values[0] if values else None
    return found


def _not_found(name: str, place: Place, pages: list[Page], filename: str) -> BlockError:
    caption = place.after or place.below
    way = f'{"after" if place.after else "below"} "{caption}"' if caption else "that fits"
    captions = {
        cell.text.partition(":")[0] for page in pages[:20] for line in page for cell in line
    }
    return BlockError(
        f'Nothing was found for "{name}": "{filename}" has no {place.type} {way}.',
        hint=(caption and did_you_mean(caption, captions - {place.caption}))
        or "Read the file with no fields to see its text.",
        retryable=False,
    )
