"""Turns what the recorder reports into blocks. Each step is one operation, and so one undo."""

import re
from typing import Any, Literal

from blocks.fields import BlockData
from blocks.language.evaluation import is_dynamic
from blocks.language.shapes import parts
from blocks.services.browser.live import steps
from blocks.services.browser.live.steps import Done, Row, Step
from blocks.services.browser.templating import literal
from builder.editor.document import Document, Found, Place, RefusedError, free_name
from builder.editor.field_operations import SetField
from builder.editor.operations import Delete, Operation
from builder.editor.picker import step_to

ACTING = ("action", "navigation")
ENDS_A_BLOCK = ("click", "press")
SHORTEST_PART = 3  # Anything shorter turns up inside other text by chance.
TEXTS = ("words", "name", "label", "text", "placeholder", "row")


class Record(Operation):
    """Add a step at `place`. It may join `after`, the block that the step before it made."""

    op: Literal["record"] = "record"
    step: Step
    place: Place = Place()
    after: str | None = None
    item: Row | None = None  # What the loop around `place` is at.

    def apply(self, document: Document) -> str | None:
        last = _blocks_above(document, self.place)[-1:]
        own = last[0].data if last and last[0].id == self.after else {}
        step = self.step
        if isinstance(step, steps.Opened):
            site = re.sub(r"^\w+://(www\.)?|[/:?].*", "", step.url)
            url = _text(step.url, self.item)
            return self._add(document, f"open {site} page", block_type="goto_url", url=url)
        if isinstance(step, steps.Acted):
            return self._act(document, step, own)
        if isinstance(step, steps.SignedIn):
            return self._sign_in(document, step, own)
        if isinstance(step, steps.ReadTable):
            return _add(document, self.place, _table_block(document, step.table, step.heading))
        if isinstance(step, steps.ReadValue):
            return self._read_value(document, step, own)
        if isinstance(step, steps.Downloaded):
            self._download(document, own)
        elif isinstance(step, steps.Uploaded) and own.get("actions"):
            key = _add_parameter(document, step.action.called or "File", type="file")
            own["actions"][-1] = _action(step.action, self.item) | {"value": f"{{{{ {key} }}}}"}
        elif isinstance(step, steps.LeftList):
            self._return_to_list(document)
        return own.get("label")

    def _add(self, document: Document, words: str, **fields: Any) -> str:
        return _add(document, self.place, _block(document, words, **fields))

    def _act(self, document: Document, step: steps.Acted, own: BlockData) -> str:
        actions = [_action(done, self.item) for done in step.actions]
        earlier = own.get("actions") if own.get("block_type") in ACTING else None
        last = earlier[-1] if isinstance(earlier, list) and earlier else None
        if not isinstance(last, dict) or last.get("do") in ENDS_A_BLOCK or step.row:
            first = step.actions[-1]
            kind = "action" if first.do in ENDS_A_BLOCK else "navigation"
            words = f"{first.do} {first.called}"
            return self._add(document, words, block_type=kind, actions=actions)
        is_same_field = all(last.get(key) == actions[0].get(key) for key in ("do", "target"))
        if is_same_field and last["do"] in ("fill", "select"):
            own["actions"].pop()
        own["actions"] += actions
        return str(own["label"])

    def _sign_in(self, document: Document, step: steps.SignedIn, own: BlockData) -> str:
        fields: dict[str, Any] = {"title": f"Log in to {step.site}"}
        if own.get("block_type") == "goto_url":
            Delete(block=own["label"]).apply(document)
            fields["url"] = own.get("url")
        fields["credential"] = literal(step.credential)
        return self._add(document, "log in", block_type="login", **fields)

    def _read_value(self, document: Document, step: steps.ReadValue, own: BlockData) -> str:
        target, fields = _target(step.target, self.item), own.get("fields")
        if own.get("block_type") == "extraction" and isinstance(fields, dict):
            fields[free_name(step.name, set(fields))] = target
            return str(own["label"])
        fields = {free_name(step.name, set()): target}
        given = {"block_type": "extraction", "title": "Read values", "fields": fields}
        return self._add(document, "values on page", **given)

    def _download(self, document: Document, own: BlockData) -> None:
        if own.get("block_type") in (*ACTING, "goto_url"):
            own |= {"block_type": "file_download", "label": free_name("download", document.names())}
        elif own.get("block_type") != "file_download":
            raise RefusedError("The site sent a file, but not for a recorded step. Click for it.")

    def _return_to_list(self, document: Document) -> None:
        loop = document.owner(self.place.owner)
        table = re.fullmatch(r"{{ (\w+)\.output }}", str(loop.get("loop_over")))
        for _, first in list(parts(loop.get("loop_blocks")))[:1]:
            if table and isinstance(first, dict) and first.get("actions"):
                first.setdefault("url", f"{{{{ {table[1]}.page_url }}}}")


class RepeatForRows(Operation):
    """Put the blocks from `first` down to `place` into a loop over the table's rows."""

    op: Literal["repeat_for_rows"] = "repeat_for_rows"
    first: str
    place: Place = Place()
    row: Row

    def apply(self, document: Document) -> str | None:
        above = _blocks_above(document, self.place)
        ids = [block.id for block in above]
        if self.first not in ids:
            raise RefusedError("The step in that row is no longer in the draft. Click there again.")
        start = ids.index(self.first)
        inner = [block.data for block in above[start:]]
        table = _table_block(document, self.row.table, "")
        before = above[start - 1].data if start else {}
        is_read = before.get("table") == table["table"] and not {"next_page", "transform"} & set(
            before
        )
        for block in above[start:]:
            Delete(block=block.id).apply(document)
            _use_item(block.data, self.row)
        rows = before["label"] if is_read else _add(document, self.place, table)
        loop = {"block_type": "for_loop", "title": "For every row"}
        loop["loop_over"] = f"{{{{ {rows}.output }}}}"
        return _add(document, self.place, _block(document, "each row", **loop, loop_blocks=inner))


class AskFor(Operation):
    """Make a typed value a parameter, with what was typed as its default."""

    op: Literal["ask_for"] = "ask_for"
    block: str
    action: Done

    def apply(self, document: Document) -> str | None:
        typed = _action(self.action, None)
        for _, action in reversed(list(parts(document.block(self.block).data.get("actions")))):
            if isinstance(action, dict) and action.get("value") == typed.get("value", ""):
                title = self.action.called or "Value"
                key = _add_parameter(document, title, type="string", default=self.action.value)
                action["value"] = f"{{{{ {key} }}}}"
                return None
        raise RefusedError("That value is no longer in the draft.")


class Pick(Operation):
    """Set a target to what was picked on the page."""

    op: Literal["pick"] = "pick"
    block: str
    path: list[str | int]
    step: steps.Picked
    item: Row | None = None

    def apply(self, document: Document) -> str | None:
        # Any row of the table stands for the loop's item, if the item has that column.
        row, item = self.step.row, self.item
        if row and item and (own := {k: it for k, it in row.values.items() if k in item.values}):
            item = Row(values=own)
        value = _target(self.step.target, item)
        return SetField(block=self.block, path=self.path, value=value).apply(document)


def _blocks_above(document: Document, place: Place) -> list[Found]:
    owner = document.blocks.get(place.owner)
    at = (*(owner.at if owner else ()), *place.path)
    siblings = [block for block in document.blocks.values() if block.at[:-1] == at]
    ids = [block.id for block in siblings]
    return siblings[: ids.index(place.before)] if place.before in ids else siblings


def _block(document: Document, words: str, block_type: str, **fields: Any) -> BlockData:
    return {"block_type": block_type, "label": free_name(words[:40], document.names()), **fields}


def _add(document: Document, place: Place, block: BlockData) -> str:
    document.insert([block], place)
    return str(block["label"])


def _table_block(document: Document, table: Any, heading: str) -> BlockData:
    named = {"title": f"Read {heading[:60]}"} if heading else {}
    return _block(document, heading or "rows", "extraction", **named, table=_target(table, None))


def _add_parameter(document: Document, title: str, **fields: Any) -> str:
    key = free_name(title[:40], document.names())
    if not isinstance(document.data.get("parameters"), list):
        SetField(block="@", path=["parameters"], value=[]).apply(document)
    document.data["parameters"].append({"key": key, "title": title, **fields})
    return key


def _action(done: Done, item: Row | None) -> dict[str, Any]:
    action: dict[str, Any] = {"do": done.do}
    if done.target:
        action["target"] = _target(done.target, item)
    if done.secret:
        action["value"] = f"{{{{ secrets{step_to(done.secret)} }}}}"
    elif isinstance(done.value, list):
        action["value"] = [_text(option, item) for option in done.value]
    elif done.value is not None:
        action["value"] = _text(done.value, item if done.do != "press" else None)
    return action


def _target(target: Any, item: Row | None) -> Any:
    if not isinstance(target, dict):
        return target
    written = {
        key: _text(part, item if key in TEXTS else None) if isinstance(part, str) else part
        for key, part in target.items()
    }
    return written["words"] if list(written) == ["words"] else written


def _text(text: str, item: Row | None) -> str:
    """`text` as a field's value, with what comes from the loop's item as a template."""
    for column, value in item.values.items() if item else ():
        if text == value:
            return _of_item(column)
    if item is None or len(item.key) < SHORTEST_PART:
        return literal(text)
    pieces = re.split(rf"(?<![^\W_]){re.escape(item.key)}(?![^\W_])", text)
    return _of_item(next(iter(item.values))).join(map(literal, pieces))


def _of_item(column: str) -> str:
    return f"{{{{ current_item{step_to(column) if column else ''} }}}}"


def _use_item(block: BlockData, item: Row) -> None:
    """Rewrite a block that was recorded for one row, so that it serves each."""

    def rewritten(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rewritten(it) if key in TEXTS else it for key, it in value.items()}
        if not isinstance(value, str):
            return value
        # Text that had to be escaped still names its row.
        whole = next((it for it in item.values.values() if literal(it) == value), None)
        return value if whole is None and is_dynamic(value) else _text(whole or value, item)

    holders = [(block, ("url",)), (block.get("fields"), tuple(block.get("fields") or ()))]
    for _, action in parts(block.get("actions")):
        is_key = isinstance(action, dict) and action.get("do") == "press"
        holders.append((action, ("target",) if is_key else ("target", "value")))
    for holder, keys in holders:
        if isinstance(holder, dict):
            holder |= {key: rewritten(holder[key]) for key in keys if key in holder}
