"""What a value becomes in a spreadsheet's cell."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from blocks.language.numbers import to_number
from blocks.language.values import to_text
from blocks.services.documents.cell_details import LITERALS
from blocks.services.documents.writer import EXACT_DIGITS

Kind = Literal["", "number", "date"]
PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
WRITTEN_AMOUNT = re.compile(r"-?(0|[1-9][0-9.,'\u2019\s]*)[.,][0-9]{1,3}")
ISO_DATE = re.compile(r"(19|2\d)\d\d-\d\d-\d\d(T\d\d:\d\d:\d\d)?", re.ASCII)
EPOCH = datetime(1899, 12, 30)


def typed(value: Any, column: Kind, *, is_key: bool, epoch: datetime = EPOCH) -> Any:
    """None, true or false, a `Decimal` or a text.

    Amounts and dates travel as text, which a SUM would pass over. So in a column of numbers or
    dates, a text that is plainly one joins them. Any other text stays text.
    """
    if value is None or isinstance(value, bool):
        return value
    text = to_text(value)
    if column == "date" and ISO_DATE.fullmatch(text):
        return _serial(text, epoch)
    if isinstance(value, str):
        if column == "number" and not is_key and WRITTEN_AMOUNT.fullmatch(text):
            try:
                text = f"{to_number(text):f}"
            except ValueError:  # As for 1.500, where the workflow names no decimal mark.
                return text
        # The key "1.50" would come back as 1.5, and not be found again.
        if column != "number" or not PLAIN_NUMBER.fullmatch(text) or (is_key and "." in text):
            return text
    elif isinstance(value, float):
        return Decimal(repr(float(value)))
    return Decimal(text) if len(Decimal(text).as_tuple().digits) <= EXACT_DIGITS else to_text(value)


def kind_of_format(number_format: str) -> Kind:
    plain = LITERALS.sub("", number_format).lower().replace("general", "")
    if re.search("[dy]", plain):
        return "date"
    return "number" if re.search("[0#]", plain) and not re.search("[hs]", plain) else ""


def _serial(text: str, epoch: datetime) -> Decimal | str:
    try:
        days = (datetime.fromisoformat(text) - epoch).total_seconds() / 86_400
    except ValueError:
        return text
    # Excel takes 1900 for a leap year, so its first two months count differently.
    return Decimal(f"{days:.15g}") if days > 60 else text


def letters(position: int) -> str:
    """0 is A."""
    before, last = divmod(position, 26)
    return (letters(before - 1) if before else "") + chr(ord("A") + last)
