"""A page as a reader sees it: lines of cells, whatever order the file draws them in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

GAP = 0.7  # In line heights. A wider one starts another cell.
TAB_WIDTH = 1000


@dataclass
class Box:
    """A word, or a cell made of words. `middle` counts down from the top of the page."""

    text: str
    left: float
    right: float
    middle: float
    height: float
    confidence: float = 100  # Less where OCR read it.
    stands_alone: bool = False  # The value of a form's field, which joins no caption.
    words: list["Box"] = field(default_factory=list)

    def overlap(self, other: "Box") -> float:
        """How much width the two share. Less than 0 is the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)


Line = list[Box]
Page = list[Line]


def page_of(words: Iterable[Box]) -> Page:
    lines: list[list[Box]] = []
    for word in sorted(words, key=lambda word: word.middle):
        first = lines[-1][0] if lines else None
        if first and word.middle - first.middle < _tolerance(word, first):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [_cells(line) for line in lines]


def _tolerance(one: Box, other: Box) -> float:
    # A large title must not gather the small lines beside it into one.
    return min(max(one.height, other.height) / 2, min(one.height, other.height) * 0.7)


def _cells(words: list[Box]) -> Line:
    groups: list[list[Box]] = []
    for word in sorted(words, key=lambda word: word.left):
        last = groups[-1][-1] if groups else None
        if last and word.text == last.text and abs(word.left - last.left) < 1:
            continue  # Drawn twice, to look bold.
        if last and _belong_together(last, word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [joined(group) for group in groups]


def _belong_together(last: Box, word: Box) -> bool:
    is_near = word.left - last.right < GAP * min(word.height, last.height)
    return is_near and not (word.stands_alone or last.stands_alone)


def joined(words: list[Box]) -> Box:
    first = words[0]
    return Box(
        " ".join(word.text for word in words),
        first.left,
        max(word.right for word in words),
        first.middle,
        max(word.height for word in words),
        min(word.confidence for word in words),
        first.stands_alone,
        words,
    )


def page_of_text(text: str) -> Page:
    """Text whose columns are made with tabs or with spaces."""
    page = []
    for number, line in enumerate(text.split("\n")):
        if "\t" in line:
            parts = [(at * TAB_WIDTH, part.strip()) for at, part in enumerate(line.split("\t"))]
        else:
            parts = [(it.start(), it[0]) for it in re.finditer(r"\S+(?: {1,2}\S+)*", line)]
        cells = [Box(part, left, left + len(part), 4 * number, 4) for left, part in parts if part]
        if cells:
            page.append(cells)
    return page


def text_of(page: Page, between: str = " ") -> str:
    return "\n".join(between.join(cell.text for cell in line if cell.text) for line in page)


def cell_under(page: Page, at: int, above: Box, reach: float = 3.2) -> Box | None:
    """The nearest cell below `above`, which is on line `at`, within `reach` line heights."""
    for line in page[at + 1 : at + 6]:
        near = [
            cell
            for cell in line
            if cell.overlap(above) > -above.height
            and cell.middle - above.middle <= reach * max(above.height, cell.height)
        ]
        if near:
            return max(near, key=lambda cell: (cell.overlap(above) > 0, -_offset(cell, above)))
    return None


def _offset(one: Box, other: Box) -> float:
    return min(abs(one.left - other.left), abs(one.right - other.right))
