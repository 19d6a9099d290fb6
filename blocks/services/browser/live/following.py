"""Works out which column of a loop's item a recorded value came from."""

import re
from contextlib import suppress
from typing import Any

from blocks.errors import BlockError
from blocks.language.dates import format_date, to_date
from blocks.language.values import to_text
from blocks.services.browser.clicks import SENDS
from blocks.services.browser.live.steps import Done, Row
from blocks.services.browser.option_names import Fit, fit_of
from blocks.services.browser.values import is_same, is_same_answer, is_yes
from blocks.services.files import is_file

SHORTEST_PART = 3  # Anything shorter turns up inside other text by chance.
LONGEST_COMMON_WORD = 8
ISO_FORMAT = "%Y-%m-%d"
MOMENT_FORMAT = "%Y-%m-%d %H:%M"
DATE_FORMATS = (
    "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y/%m/%d", "%d/%m/%y", "%m/%d/%y",
    "%d.%m.%y", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y",
)  # fmt: skip
# A part of a date, and the words by which its field says so. Names and times speak for themselves.
DATE_PARTS = {
    **dict.fromkeys(["%-d", "%d"], "day|tag|jour"),
    **dict.fromkeys(["%-m", "%m"], "month|monat|mois"),
    "%Y": "year|jahr|année",
    **dict.fromkeys(["%B", "%b", "%H:%M", "%H:%M:%S"], ""),
}
COMMANDS = re.compile(
    r"open|view|show|edit|details|download|print|remove|cancel|reject|close|new|add|ok|yes|no", re.I
)
SAYS_NOTHING = re.compile(r"Column \d+|Actions?")  # As the heading over a list's buttons.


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


def followed(done: Done, item: Row, taken: frozenset[str] = frozenset()) -> Done:
    """The action with the column that it follows, or marked as fixed.

    Other fields follow the columns in `taken` already.
    """
    if _clicks_a_value(done, item):
        return _as_choice(done, item, taken)
    if done.is_fixed or not has_value(done):
        return done
    cells = item.cells or item.values
    if ends := _columns_of_period(done, cells):
        return done.model_copy(update={"column": ends[0], "parts": ends, "date_format": ISO_FORMAT})
    formats = {column: date_formats(done, cell) for column, cell in cells.items()}
    fitting = [column for column in cells if formats[column] or _fits(done, column, item)]
    fitting = fitting or [column for column in cells if _names_option(done, column, cells[column])]
    if not fitting:
        for column, cell in cells.items():
            formats[column] = [it for it in date_parts(done, cell) if _is_field_for(it, done)]
        fitting = [column for column in cells if formats[column]]
    if not fitting:
        parts = columns_in(str(done.value), item) if done.do == "fill" else []
        found = {"column": next(iter(parts), None), "is_fixed": not parts, "parts": parts}
        return done.model_copy(update=found)
    column, is_guess = _likeliest(fitting, done, cells, taken)
    date_format = next(iter(formats[column]), "")
    return done.model_copy(
        update={"column": column, "is_guess": is_guess, "date_format": date_format}
    )


def _columns_of_period(done: Done, cells: dict[str, str]) -> list[str]:
    """Those of its first and its last day, if both were picked from the item."""
    days = str(done.value).split(" to ") if done.is_picked_day else []
    ends = [next((it for it in cells if day in _days_in(cells[it])), None) for day in days]
    found = [column for column in ends if column is not None]
    return found if len(found) == 2 else []


def _likeliest(
    fitting: list[str], done: Done, cells: dict[str, str], taken: frozenset[str]
) -> tuple[str, bool]:
    """The column, and whether that is only a guess."""
    shared = {column: _shared_words(column, done.called) for column in fitting}
    best = [column for column in fitting if shared[column] == max(shared.values())]
    column = next((it for it in best if it not in taken), best[0])
    is_chance = column != "" and len(cells[column]) < SHORTEST_PART and not shared[column]
    return column, len(best) > 1 or is_chance


def _clicks_a_value(done: Done, item: Row) -> bool:
    """As on a customer's name in a list, or on "Large" among sizes."""
    words = (done.target or {}).get("words")
    is_click = done.do in ("click", "double_click", "right_click")
    if done.is_choice or not words or item.table is not None:
        return False
    if words in item.cells.values():
        return is_click or done.do == "check"
    return is_click and bool(columns_in(words, item))


def _as_choice(done: Done, item: Row, taken: frozenset[str]) -> Done:
    words = (done.target or {})["words"]
    whole = [column for column, cell in item.cells.items() if cell == words]
    parts = [] if whole else columns_in(words, item)
    column, is_guess = _likeliest(whole, done, item.cells, taken) if whole else (parts[0], False)
    cell = item.cells[column]
    is_command = COMMANDS.fullmatch(cell) or SENDS.fullmatch(cell) or SAYS_NOTHING.fullmatch(column)
    found = {"is_fixed": True} if is_command else {"column": column, "is_guess": is_guess}
    return done.model_copy(update={"is_choice": True, "called": words, "parts": parts, **found})


def _fits(done: Done, column: str, item: Row) -> bool:
    cell = (item.cells or item.values)[column]
    if done.is_choice:
        return done.called.casefold() == cell.strip().casefold()
    if done.do == "upload":
        return column in item.files or ("://" in cell and cell.endswith(f"/{done.value}"))
    is_alike = _shared_words(column, done.called) > 0
    if done.do in ("check", "uncheck"):
        # Any two columns of yes and no agree half the time, so the heading must fit too.
        with suppress(BlockError):
            return is_alike and is_yes(cell) == (done.do == "check")
        return False
    if isinstance(done.value, list):
        listed = {it.strip().casefold() for it in cell.split(separator_in(cell))}
        return listed == {it.casefold() for it in done.value}
    if not isinstance(done.value, str):
        return False
    if not (cell and done.value):
        return cell == done.value and is_alike
    if done.do == "select" and is_alike and is_same_answer(cell, done.value):
        return True
    is_its_code = cell == done.code and (is_alike or not cell.isdecimal())
    return is_its_code or is_same(cell, done.value)


def separator_in(cell: str) -> str:
    """Between the several options that a cell names."""
    return ";" if ";" in cell else ","


def _names_option(done: Done, column: str, cell: str) -> bool:
    """As "Iris Freight" does "C-48: Iris Freight", which a run would choose for it."""
    is_telling = _shared_words(column, done.called) > 0 or len(cell) > LONGEST_COMMON_WORD
    if done.do != "select" or not (isinstance(done.value, str) and cell.strip() and is_telling):
        return False
    return fit_of(cell, [done.value]) is not Fit.OTHER


def date_formats(done: Done, cell: str) -> list[str]:
    """Those in which a column's date may have been typed.

    A date that was picked gets one in any case: another row's 03/04/2027 is then read by the
    workflow's rule, and not by the site's. One whose order is open gets no guess.
    """
    day, _, clock = str(done.value).partition(" ")
    if done.is_picked_day and " to " not in str(done.value) and day in _days_in(cell):
        return [MOMENT_FORMAT if clock else ISO_FORMAT]
    return [ISO_FORMAT] if is_order_open(done, cell) else _formats_typed(done, cell)


def _formats_typed(done: Done, cell: str) -> list[str]:
    if done.do != "fill" or not re.match(r"\d{4}-\d\d-\d\d", cell):
        return []
    with suppress(ValueError):
        day, typed = to_date(cell), _unpadded(str(done.value))
        fitting = [it for it in DATE_FORMATS if _unpadded(day.strftime(it)) == typed]
        return [it for it in fitting if it[:2] == done.asked_format[:2]] or fitting
    return []


def _days_in(cell: str) -> list[str]:
    with suppress(ValueError):
        return [to_date(cell, day_first=first).isoformat() for first in (True, False)]
    return []


def date_parts(done: Done, cell: str) -> list[str]:
    """The parts of a column's date that the value may be, for a form with a field for each."""
    if done.do in ("fill", "select") and re.match(r"\d{4}-\d\d-\d\d", cell):
        with suppress(ValueError):
            return [part for part in DATE_PARTS if format_date(cell, part) == done.value]
    return []


def day_clicked(words: str, item: Row) -> str:
    """The column whose date has that day, as in a calendar that belongs to no one field."""
    for column, cell in item.cells.items():
        day = re.match(r"\d{4}-\d\d-0?(\d\d?)", cell)
        if day and day[1] == words and words not in item.cells.values():
            return column
    return ""


def _is_field_for(part: str, done: Done) -> bool:
    return bool(re.search(DATE_PARTS[part], f"{done.called} {done.target}", re.I))


def is_order_open(done: Done, cell: str) -> bool:
    """Whether the date was typed as it would be both with the day first and with the month."""
    return {"%d", "%m"} <= {it[:2] for it in _formats_typed(done, cell)}


def _unpadded(date: str) -> str:
    return re.sub(r"\b0(?=\d\b)", "", date)


def _shared_words(heading: str, label: str) -> float:
    one, other = (set(re.findall(r"[^\W_]+", text.casefold())) for text in (heading, label))
    return len(one & other) / max(len(one | other), 1)


def around_values(text: str, values: list[str]) -> list[str]:
    """`text` in pieces, of which every second is one of the values, as whole words."""
    telling = sorted((it for it in values if len(it) >= SHORTEST_PART), key=len, reverse=True)
    if not telling:
        return [text]
    return re.split(rf"(?<![^\W_])({'|'.join(map(re.escape, telling))})(?![^\W_])", text)


def columns_in(text: str, item: Row) -> list[str]:
    """Those whose values stand in the text, in its order."""
    cells = item.values if item.table else item.cells or item.values
    columns = {cell: column for column, cell in reversed(cells.items())}
    return list(dict.fromkeys(columns[it] for it in around_values(text, list(columns))[1::2]))
