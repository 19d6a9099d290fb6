"""Works out which column of a loop's item a recorded value came from."""

import re
from contextlib import suppress
from typing import Any

from blocks.errors import BlockError
from blocks.language.dates import to_date
from blocks.language.values import to_text
from blocks.services.browser.live.steps import Done, Row
from blocks.services.browser.option_names import Fit, fit_of
from blocks.services.browser.values import is_same, is_yes
from blocks.services.files import is_file

SHORTEST_PART = 3  # Anything shorter turns up inside other text by chance.
LONGEST_COMMON_WORD = 8
DATE_FORMATS = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%Y/%m/%d", "%d %B %Y", "%d %b %Y")


def row_of(item: Any) -> Row | None:
    fields = item if isinstance(item, dict) and not is_file(item) else {"": item}
    cells = {
        key: it["filename"] if is_file(it) else to_text(it)
        for key, it in fields.items()
        if is_file(it) or not isinstance(it, dict | list)
    }
    files = [key for key, it in fields.items() if is_file(it)]
    filled = {key: text for key, text in cells.items() if text}
    # A button called "Open" has nothing to do with a status of that name.
    own = {
        key: text
        for key, text in filled.items()
        if not key or len(text) > LONGEST_COMMON_WORD or not text.isalpha()
    }
    own = own or dict(list(filled.items())[:1])
    return Row(values=own, cells=cells, files=files) if own else None


def has_value(done: Done) -> bool:
    takes_one = done.do in ("fill", "select", "check", "uncheck", "upload") or done.is_choice
    return takes_one and not done.secret


def followed(done: Done, item: Row) -> Done:
    """The action with the column that it follows, or marked as fixed."""
    if not has_value(done):
        return done
    cells = item.cells or item.values
    formats = {column: _format_of(done, cell) for column, cell in cells.items()}
    fitting = [column for column in cells if formats[column] or _fits(done, column, item)]
    fitting = fitting or [column for column in cells if _names_option(done, column, cells[column])]
    column = max(fitting, key=lambda it: _shared_words(it, done.called), default=None)
    if column is None and done.do == "fill" and _holds(str(done.value), item.key):
        column = next(iter(item.values))
    found = {"column": column, "is_fixed": column is None}
    return done.model_copy(update=found | {"date_format": formats.get(column or "", "")})


def _fits(done: Done, column: str, item: Row) -> bool:
    cell = (item.cells or item.values)[column]
    if done.is_choice:
        return done.called.casefold() == cell.strip().casefold()
    if done.do == "upload":
        return column in item.files or ("://" in cell and cell.endswith(f"/{done.value}"))
    if done.do in ("check", "uncheck"):
        # Any two columns of yes and no agree half the time, so the heading must fit too.
        with suppress(BlockError):
            return _shared_words(column, done.called) > 0 and is_yes(cell) == (done.do == "check")
        return False
    if not isinstance(done.value, str):
        return False
    if not (cell and done.value):
        return cell == done.value and _shared_words(column, done.called) > 0
    return is_same(cell, done.value)


def _names_option(done: Done, column: str, cell: str) -> bool:
    """As "Iris Freight" does "C-48: Iris Freight", which a run would choose for it."""
    is_telling = _shared_words(column, done.called) > 0 or len(cell) > LONGEST_COMMON_WORD
    if done.do != "select" or not (isinstance(done.value, str) and cell.strip() and is_telling):
        return False
    return fit_of(cell, [done.value]) is not Fit.OTHER


def _format_of(done: Done, cell: str) -> str:
    """The format in which a column's date was typed, where that is not the column's own."""
    if done.do == "fill" and re.match(r"\d{4}-\d\d-\d\d", cell):
        with suppress(ValueError):
            day = to_date(cell)
            return next((it for it in DATE_FORMATS if day.strftime(it) == done.value), "")
    return ""


def _shared_words(heading: str, label: str) -> float:
    one, other = (set(re.findall(r"[^\W_]+", text.casefold())) for text in (heading, label))
    return len(one & other) / max(len(one | other), 1)


def around_key(text: str, key: str) -> list[str]:
    """What stands before, between and after the places where `text` has the key as a whole word."""
    if len(key) < SHORTEST_PART:
        return [text]
    return re.split(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", text)


def _holds(text: str, key: str) -> bool:
    return len(around_key(text, key)) > 1
