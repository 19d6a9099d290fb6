"""Amounts as people write them."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from blocks.language.conventions import DECIMAL
from blocks.language.shown import with_places

# Named one by one, or an identifier such as INV-2041 would be an amount.
CODES = """AED ARS AUD BDT BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK
    JPY KES KRW KWD MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RMB RON RSD RUB SAR SEK SGD THB TRY
    TWD UAH USD VND ZAR BHD JOD LYD OMR TND""".split()
WORDS = r"[Ee]uros?|[Kk]r\.?|zł|Kč|S?Fr\.|Ft|lei|TL|Rs\.?|Rp|RM|лв\.?|руб\.?|грн|[円元원￥฿₫₱₦₴]"  # noqa: RUF001
CURRENCY = rf"(?:[A-Z]{{0,3}}[$€£¥₹₩₽₺₪¢]|{'|'.join(CODES)}|{WORDS}|%)"
AMOUNT = re.compile(
    rf"(?P<before>[-+(]?)\s*{CURRENCY}?\s*(?P<sign>[-+(]?)\s*"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>[eE][-+]?\d{1,3})?(?:(?P<no_cents>[.,])--?)?"
    rf"\s*(?P<after>[-)]?)\s*{CURRENCY}?(?P<end>\)?)"
)
# Spaces, apostrophes and dashes, then the Arabic and the full-width marks.
LOOKALIKES = str.maketrans(
    "\u00a0\u202f\u2009\u2019\u2212\u2013\u2014\u066b\u066c\uff0c\uff0e", "   '---.',."
)
GROUPED = re.compile(r"(?!0)\d{1,3}([., '])(?:\d{2,3}\1)*\d{3}")

SYMBOLS = {"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD", "A$": "AUD", "CA$": "CAD"}
SYMBOLS |= {"Rs": "INR", "Rs.": "INR", "euro": "EUR", "euros": "EUR"}
SHARED_SIGNS = (
    {"$", "USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"},
    {"kr", "kr.", "Kr", "Kr.", "DKK", "NOK", "SEK", "ISK"},
    {"¥", "円", "元", "JPY", "CNY", "RMB"},
    {"Fr.", "SFr.", "CHF"},
    {"zł", "PLN"},
    {"Kč", "CZK"},
)
TWO_WAYS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")  # With a point for decimals or for thousands.

IN_SETTINGS = {
    "day_first": 'In the workflow\'s settings, set "Day comes first" (day_first).',
    "decimal": 'In the workflow\'s settings, under "More settings", set "Decimal mark" (decimal).',
}


class AmbiguousError(ValueError):
    """The text can be read two ways, and the option named `setting` would settle it.

    `how_to_write` is for the person who typed it, who may not be able to reach that option.
    """

    def __init__(self, doubt: str, setting: str, how_to_write: str) -> None:
        super().__init__(f"{doubt} {IN_SETTINGS[setting]}")
        self.doubt, self.setting, self.how_to_write = doubt, setting, how_to_write


def to_number(text: Any, decimal: str | None = None) -> Decimal:
    """Read `1.234,50 €` or `$1,234.50`. `decimal` is the decimal mark, if it is known."""
    if isinstance(text, int | float | Decimal) and not isinstance(text, bool):
        return Decimal(str(text))
    if decimal not in (None, ".", ","):
        raise ValueError('The decimal mark is "." or ",".')
    cleaned = text.translate(LOOKALIKES).strip() if isinstance(text, str) else ""
    match = AMOUNT.fullmatch(cleaned) if len(cleaned) < 200 else None
    if not match:
        raise ValueError(f'"{str(text)[:80]}" is not a number.')
    decimal = decimal or match["no_cents"]
    whole, _, fraction = match["digits"].partition(decimal or _decimal_mark(match["digits"], text))
    if not (whole.isdecimal() or not whole or GROUPED.fullmatch(whole)) or re.search(
        r"\D", fraction
    ):
        with_mark = f' with "{decimal}" as its decimal mark' if decimal else ""
        raise ValueError(f'"{text}" is not a number{with_mark}.')
    signs = match["before"] + match["sign"] + match["after"]
    minus = "-" if "-" in signs or "(" in signs else ""
    digits = re.sub(r"\D", "", whole) or "0"
    return Decimal(f"{minus}{digits}.{fraction}{match['exponent'] or ''}")


def as_data(number: Decimal) -> str | int | float:
    """Text, so that no digit is lost. Only what would then read two ways is a number."""
    text = f"{number:f}"
    return with_places(float(text), 3) if TWO_WAYS.fullmatch(text) else text


def clashing_currencies(*amounts: Any) -> list[str]:
    """The marks of these amounts, if they are not all of one currency."""
    marks = {mark for it in amounts if isinstance(it, str) for mark in re.findall(CURRENCY, it)}
    currencies = {SYMBOLS.get(mark) or SYMBOLS.get(mark.lower(), mark) for mark in marks}
    # A bare sign or word, like $ or kr, stands for several currencies.
    is_one = len(currencies) == 2 and any(currencies <= it for it in SHARED_SIGNS)
    is_one = is_one and not currencies <= set(CODES)
    return sorted(marks) if len(currencies) > 1 and not is_one else []


def _decimal_mark(digits: str, text: str) -> str:
    marks: list[str] = re.findall(r"[.,]", digits)
    if not marks:
        return "."
    if marks.count(marks[-1]) > 1:  # Only thousands repeat their mark.
        return "," if marks[-1] == "." else "."
    if len(marks) == 1 and GROUPED.fullmatch(digits):
        if settled := DECIMAL.get():
            return settled
        typed = text.translate(LOOKALIKES).strip()
        thousands = typed.replace(digits, digits.replace(marks[0], ""))
        decimals = typed.replace(digits, digits.replace(marks[0], ".").rstrip("0").rstrip("."))
        raise AmbiguousError(
            f'"{text}" can be read two ways: "{marks[0]}" may mark decimals or thousands.',
            "decimal",
            f"Write {thousands} or {decimals}, whichever you mean.",
        )
    return marks[-1]


def format_number(
    number: Any, places: int = 2, decimal: str = ".", thousands: str | None = None
) -> str:
    """Write `1,234.50`, or `1.234,50` with a comma as `decimal`. Halves round up."""
    if not 0 <= places <= 100:
        raise ValueError("A number can have 0 to 100 decimal places.")
    if thousands is None:
        thousands = "." if decimal == "," else ","
    if len(decimal) > 3 or len(thousands) > 3:
        raise ValueError("A decimal or thousands mark is at most three characters.")
    with localcontext(prec=200):
        rounded = to_number(number).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    return f"{rounded:,f}".translate({ord(","): thousands, ord("."): decimal})
