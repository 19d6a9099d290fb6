"""Writes a recorded action's texts as fields: as they are, or as templates of a loop's item."""

import re
from typing import Any

from blocks.fields import BlockData
from blocks.language.evaluation import is_dynamic
from blocks.language.shapes import parts
from blocks.services.browser.live.following import (
    ISO_FORMAT,
    MOMENT_FORMAT,
    around_values,
    separator_in,
)
from blocks.services.browser.live.steps import Done, Row
from blocks.services.browser.templating import literal
from builder.editor.picker import step_to

TEXTS = ("words", "name", "label", "text", "placeholder", "row", "also")
HAS_DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d\d?")
HAS_DECIMAL_POINT = re.compile(r"-?\d+\.\d\d?")
BARE_NUMBER = re.compile(r"-?\d+(\.\d+)?")
AMOUNT = re.compile(r"([^\d(+-]*)(-?\d[\d.,]*)(\D*)")  # With its currency or unit.


def action_of(done: Done, item: Row | None) -> dict[str, Any]:
    action: dict[str, Any] = {"do": done.do}
    if done.target:
        action["target"] = target_of(done.target, item)
    if done.appends:
        action["append"] = True
    if done.is_choice and done.target and (done.column is not None or done.is_fixed):
        words = _followed(done.target["words"], done, item)
        written = action["target"]
        action["target"] = written | {"words": words} if isinstance(written, dict) else words
    elif done.column is not None and item:
        action["do"] = "check" if done.do == "uncheck" else done.do
        action["value"] = _followed(str(done.value), done, item)
    elif done.secret:
        action["value"] = f"{{{{ secrets{step_to(done.secret)} }}}}"
    elif done.value is not None:
        source = None if done.is_fixed or done.do == "press" else item
        action["value"] = _value_of(done.value, source)
    return action


def _value_of(value: str | list[str] | dict[str, Any], item: Row | None) -> Any:
    if isinstance(value, list):
        return [text_of(option, item) for option in value]
    return target_of(value, item) if isinstance(value, dict) else text_of(value, item)


def _followed(text: str, done: Done, item: Row | None) -> str:
    if done.column is None or item is None:
        return literal(text)
    cells, value = item.cells or item.values, f"current_item{_step(done.column)}"
    if isinstance(done.value, list):
        pieces = f"({value} | string).split('{separator_in(cells[done.column])}')"
        return f"{{{{ {pieces} | map('trim') | select | list if {value} else [] }}}}"
    if done.date_format == ISO_FORMAT and done.parts[:1] == [done.column]:
        return " to ".join(f"{{{{ format_date(current_item{_step(it)}) }}}}" for it in done.parts)
    if done.date_format == ISO_FORMAT:
        return f"{{{{ {value} and format_date({value}) }}}}"
    if done.date_format == MOMENT_FORMAT:
        moment, clock = f"format_date({value}, '{MOMENT_FORMAT}')", text[-5:]
        if ":" not in cells[done.column] and clock != "00:00":  # For the rows that have no time.
            moment += f" | replace('00:00', '{clock}')"
        return f"{{{{ {value} and {moment} }}}}"
    if done.is_amount and HAS_DECIMAL_POINT.fullmatch(text):
        return f"{{{{ {value} and to_number({value}) }}}}"
    if done.date_format:
        return f"{{{{ format_date({value}, '{done.date_format}') }}}}"
    if done.column in done.parts[:1]:
        return _composed(text, {column: cells[column] for column in done.parts})
    amount = AMOUNT.fullmatch(text)
    if done.do == "fill" and amount and BARE_NUMBER.fullmatch(cells[done.column]):
        before, number, after = amount.groups()
        value += " | replace('.', ',')" if HAS_DECIMAL_COMMA.fullmatch(number) else ""
        return f"{literal(before)}{{{{ {value} }}}}{literal(after)}"
    gap = text[: -len(text.lstrip())] if done.appends else ""
    return gap + _of_item(done.column)


def _composed(text: str, cells: dict[str, str]) -> str:
    columns = {cell: column for column, cell in reversed(cells.items())}
    pieces = around_values(text, list(columns))
    return "".join(
        _of_item(columns[piece]) if at % 2 else literal(piece) for at, piece in enumerate(pieces)
    )


def target_of(target: Any, item: Row | None) -> Any:
    if not isinstance(target, dict):
        return target
    written = {
        key: text_of(part, item if key in TEXTS else None) if isinstance(part, str) else part
        for key, part in target.items()
    }
    # A row may be named by a word so common that nothing else is taken to follow it.
    for key in ("row", "also"):
        if item and target.get(key) not in item.values.values():
            for column, cell in reversed(item.cells.items()):
                if target.get(key) == cell:
                    written[key] = _of_item(column)
    return written["words"] if list(written) == ["words"] else written


def stop_matching_by(column: str, written: Any) -> None:
    """A column that is entered holds the new value, which a record's row need not have yet."""
    if isinstance(written, dict) and written.get("also") == _of_item(column):
        del written["also"]
    if isinstance(written, dict | list):
        for part in written.values() if isinstance(written, dict) else written:
            stop_matching_by(column, part)


def text_of(text: str, item: Row | None) -> str:
    """`text` as a field's value, with what comes from the loop's item as a template."""
    if item is None:
        return literal(text)
    for column, value in item.values.items():
        if text == value:
            return _of_item(column)
    return _composed(text, {next(iter(item.values)): item.key})


def encoded(address: str) -> str:
    """What a recorded address takes from the loop's item is one value of it, or else all of it."""
    return re.sub(r"(?<=.)\{\{ (current_item[^{}]*) \}\}", r"{{ \1 | urlencode }}", address)


def _step(column: str) -> str:
    return step_to(column) if column else ""


def _of_item(column: str) -> str:
    return f"{{{{ current_item{_step(column)} }}}}"


def use_item(block: BlockData, item: Row) -> None:
    """Rewrite a block that was recorded for one row, so that it serves each."""

    def rewritten(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rewritten(it) if key in TEXTS else it for key, it in value.items()}
        if not isinstance(value, str):
            return value
        # Text that had to be escaped still names its row.
        whole = next((it for it in item.values.values() if literal(it) == value), None)
        return value if whole is None and is_dynamic(value) else text_of(whole or value, item)

    if "url" in block and (url := rewritten(block["url"])) != block["url"]:
        block["url"] = encoded(url)
    holders = [(block.get("fields"), tuple(block.get("fields") or ()))]
    for _, action in parts(block.get("actions")):
        is_key = isinstance(action, dict) and action.get("do") == "press"
        holders.append((action, ("target",) if is_key else ("target", "value")))
    for holder, keys in holders:
        if isinstance(holder, dict):
            holder |= {key: rewritten(holder[key]) for key in keys if key in holder}
