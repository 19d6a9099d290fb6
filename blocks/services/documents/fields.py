"""Finds values in a document's text by the captions beside them, or by patterns."""

import re
from typing import Annotated, Any, Self

import re2
from pydantic import Field, model_validator

from blocks.errors import BlockError, did_you_mean
from blocks.fields import Advanced, Model

CELL = re.compile(r"\S+(?: {1,2}\S+)*")  # A tab or a wider gap starts another.
SPACES = str.maketrans("\u00a0\u202f\u2009", "   ")


class Place(Model):
    after: str | None = Field(
        None, title="Comes after", description="The words before it, like Total due."
    )
    below: Annotated[str | None, Advanced()] = Field(None, title="Or stands below")
    pattern: Annotated[str | None, Advanced()] = Field(
        None, title="Or fits a pattern", description="A regular expression, or its first group."
    )
    before: Annotated[str | None, Advanced()] = Field(None, title="Ends before")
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

    def find(self, text: str) -> str | None:
        found = self._by_pattern(text) if self.pattern else self._by_caption(text.split("\n"))
        if found and self.before:
            found = re.split(re.escape(self.before), found, flags=re.IGNORECASE)[0]
        return (found or "").strip() or None

    def _by_pattern(self, text: str) -> str | None:
        options = re2.Options()
        options.log_errors = False
        try:
            pattern = re2.compile(f"(?m){self.pattern}", options)
        except re2.error:
            hint = "Look-ahead, look-behind and back-references are not supported."
            raise BlockError(f'"{self.pattern}" is not a valid pattern.', hint=hint) from None
        match = pattern.search("\n".join(" ".join(line.split()) for line in text.split("\n")))
        return match.group(1 if pattern.groups else 0) if match else None

    def _by_caption(self, lines: list[str]) -> str | None:
        words = (self.after or self.below or "").strip().rstrip(":").split()
        written = r"\s+".join(map(re.escape, words))
        ends = r"(?![^\W\d])" if written[-1:].isalpha() else ""
        caption = re.compile(rf"(?<!\w){written}{ends}(?P<colon>\.? ?:)?", re.IGNORECASE)
        hits = [(at, hit) for at, line in enumerate(lines) for hit in caption.finditer(line)]
        for at, hit in sorted(hits, key=lambda found: _doubt(found[1])):
            beside = None if self.below else CELL.search(lines[at], hit.end())
            if beside and not beside[0].endswith(":"):
                return beside[0]
            following = next((line for line in lines[at + 1 : at + 4] if line.strip()), "")
            if (self.below or not beside) and (under := _cell_under(hit, following)):
                return under
        return None


def _doubt(hit: re.Match[str]) -> int:
    """A caption that stands by itself beats the same words in a sentence or a longer caption."""
    before, after = hit.string[: hit.start()], hit.string[hit.end() :]
    starts = not before.strip() or before.endswith(("   ", "\t"))
    ends = bool(hit["colon"]) or not re.match(r" {1,2}[^\W\d]{2}", after)
    return 2 - starts - ends


def _cell_under(hit: re.Match[str], line: str) -> str | None:
    if "\t" in hit.string:
        cells, position = line.split("\t"), hit.string.count("\t", 0, hit.start())
        return cells[position] if position < len(cells) else None
    near = [
        cell
        for cell in CELL.finditer(line)
        if cell.start() < hit.end() + 4 and cell.end() > hit.start() - 4
    ]
    nearest = min(near, key=lambda cell: abs(cell.start() - hit.start()), default=None)
    # With a colon it is the next caption, and this one has no value.
    return nearest[0] if nearest and not re.search(r"[^\W\d]:(\s|$)", nearest[0]) else None


def find_all(text: str, places: dict[str, Place], filename: str) -> dict[str, str | None]:
    text = text.translate(SPACES)
    values = {name: place.find(text) for name, place in places.items()}
    for name, place in places.items():
        if values[name] is None and place.required:
            caption = place.after or place.below
            way = f'{"after" if place.after else "below"} "{caption}"' if caption else "that fits"
            captions = {cell.partition(":")[0] for cell in CELL.findall(text[:50_000])}
            others = {other for other in captions if other != (caption or "").rstrip(":")}
            raise BlockError(
                f'Nothing was found for "{name}": "{filename}" has no text {way}.',
                hint=(caption and did_you_mean(caption, others))
                or "Read the file with no fields to see its text.",
                retryable=False,
            )
    return values
