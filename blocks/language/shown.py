"""Numbers that keep the closing zeros with which a spreadsheet shows them, like 11.10.

They are ordinary numbers in every calculation, and only `to_text` prints the zeros. In JSON they
are written `11.10`, which any other reader takes for 11.1.
"""

import json
import re
from secrets import token_hex
from typing import Any

MARK = token_hex(16)  # No user's text holds it.
MARKED = re.compile(f'"{MARK}([-0-9.]+)"')


class Shown:
    text: str


class ShownFloat(Shown, float):
    pass


class ShownInt(Shown, int):
    pass


def with_places(number: int | float, places: int) -> int | float:
    """`number`, shown with at least that many decimal places. No digit is ever rounded away."""
    text = f"{number:.{places}f}"
    # 80.0 is how JSON spells a plain float, so one zero cannot be told from none.
    if not re.search(r"\.\d+0$", text) or float(text) != number or abs(number) >= 1e15:
        return number
    shown = ShownInt(number) if number == int(number) else ShownFloat(number)
    shown.text = text
    return shown


def dumps(value: Any, **options: Any) -> str:
    """`json.dumps`, with the zeros kept."""
    text = json.dumps(value, **options)
    if not _holds_any(value):
        return text
    return MARKED.sub(r"\1", json.dumps(_marked(value), **options))


def loads(text: str | bytes) -> Any:
    """`json.loads`, with the zeros kept."""
    return _DECODER.decode(text if isinstance(text, str) else text.decode())


def _number(text: str) -> int | float:
    fraction = text.partition(".")[2]
    if fraction.endswith("0") and fraction.isdecimal():
        return with_places(float(text), len(fraction))
    return float(text)


_DECODER = json.JSONDecoder(parse_float=_number)


def _holds_any(value: Any) -> bool:
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if type(part) is str:
            continue
        if isinstance(part, Shown):
            return True
        if isinstance(part, dict):
            waiting.extend(part.values())
        elif isinstance(part, list | tuple):
            waiting.extend(part)
    return False


def _marked(value: Any) -> Any:
    if isinstance(value, Shown):
        return MARK + value.text
    if isinstance(value, dict):
        return {key: _marked(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_marked(part) for part in value]
    return value
