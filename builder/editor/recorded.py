"""Turns what the recorder reports into blocks. Each step is one operation, and so one undo."""

import re
from typing import Any, Literal

from blocks.fields import BlockData
from blocks.language.shapes import parts
from blocks.services.browser.live import steps
from blocks.services.browser.live.following import around_values, date_formats, date_parts
from blocks.services.browser.live.steps import Done, Row, Step
from blocks.services.browser.templating import literal
from builder.editor.document import Document, Found, Place, RefusedError, free_name
from builder.editor.field_operations import SetField
from builder.editor.loop_items import loop_around, name_loop
from builder.editor.operations import Delete, Operation
from builder.editor.recorded_parameters import (
    asked_values,
    drop_parameters,
    drop_unused_file,
    use_parameters,
    with_file,
)
from builder.editor.recorded_results import collect_what_it_reads, collects_what_it_reads
from builder.editor.recorded_values import (
    action_of,
    encoded,
    stop_matching_by,
    target_of,
    text_of,
    use_item,
)
from builder.editor.wording import choice_words

ACTING = ("action", "navigation")
ENDS_A_BLOCK = ("click", "double_click", "press", "drag")


class Record(Operation):
    """Add a step at `place`. It may join `after`, the block that the step before it made."""

    op: Literal["record"] = "record"
    step: Step
    place: Place = Place()
    after: str | None = None
    item: Row | None = None  # What the loop around `place` is at.

    def apply(self, document: Document) -> str | None:
        owner = document.blocks.get(self.place.owner)
        is_collecting = owner and collects_what_it_reads(owner.data)
        label = self._write(document)
        if owner and is_collecting:
            collect_what_it_reads(owner.data)
        for done in self.step.actions if isinstance(self.step, steps.Acted) else []:
            if owner and self.item and not self.item.table and done.column:
                stop_matching_by(done.column, owner.data)
        return label

    def _write(self, document: Document) -> str | None:
        last = _blocks_above(document, self.place)[-1:]
        own = last[0].data if last and last[0].id == self.after else {}
        step = self.step
        if isinstance(step, steps.Opened):
            site = re.sub(r"^\w+://(www\.)?|[/:?].*", "", step.url)
            url = encoded(text_of(step.url, self.item))
            given = {"block_type": "goto_url", "title": f"Open {site}", "url": url}
            return self._add(document, f"open {site} page", **given)
        if isinstance(step, steps.Acted):
            return self._act(document, step, own)
        if isinstance(step, steps.SignedIn):
            return self._sign_in(document, step, own)
        if isinstance(step, steps.ReadTable):
            return _add(
                document, self.place, _table_block(document, step.table, step.heading, step.columns)
            )
        if isinstance(step, steps.ReadValue):
            return self._read_value(document, step, own)
        if isinstance(step, steps.Downloaded):
            self._download(document, own)
        elif isinstance(step, steps.Uploaded) and own.get("actions"):
            own["actions"][-1] = with_file(document, step.action, self.item)
        elif isinstance(step, steps.Saw) and own.get("actions"):
            own["actions"][-1]["expect"] = literal(step.words)
        elif isinstance(step, steps.LeftList):
            self._return_to_list(document)
        return own.get("label")

    def _add(self, document: Document, words: str, **fields: Any) -> str:
        return _add(document, self.place, _block(document, words, **fields))

    def _act(self, document: Document, step: steps.Acted, own: BlockData) -> str:
        actions = [action_of(done, self.item) for done in step.actions]
        asked = asked_values(document)
        use_parameters(actions, asked)
        earlier = own.get("actions") if own.get("block_type") in ACTING else None
        last = earlier[-1] if isinstance(earlier, list) and earlier else None
        if isinstance(last, dict) and _is_corrected(last, actions[0]):
            is_emptied_already = len(actions) > 1 and own["actions"][-2:-1] == actions[:1]
            own["actions"][-2 if is_emptied_already else -1 :] = actions
            return str(own["label"])
        if not isinstance(last, dict) or last.get("do") in ENDS_A_BLOCK or step.row:
            first = step.actions[-1]
            kind = "action" if first.do in ENDS_A_BLOCK else "navigation"
            called = _for_any_item(first.called, self.item)
            called = f"the {asked[called].title}" if called in asked else called
            words, title = f"{first.do} {called}", _title(choice_words(first.do), called)
            given = {"title": title, "actions": actions, "on_refusal": "fail"}
            return self._add(document, words, block_type=kind, **given)
        _name_after_send(own, step.actions[-1], self.item)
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
        target, fields = target_of(step.target, self.item), own.get("fields")
        if own.get("block_type") == "extraction" and isinstance(fields, dict):
            fields[free_name(step.name, set(fields))] = target
            return str(own["label"])
        fields = {free_name(step.name, set()): target}
        given = {"block_type": "extraction", "title": "Read values", "fields": fields}
        return self._add(document, "values on page", **given)

    def _download(self, document: Document, own: BlockData) -> None:
        if own.get("block_type") in (*ACTING, "goto_url"):
            label = free_name("download", document.names_in_use())
            own |= {"block_type": "file_download", "label": label, "title": "Download a file"}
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
        table = _table_block(document, self.row.table, "", self.row.columns)
        before = above[start - 1].data if start else {}
        is_read = before.get("table") == table["table"] and not {"next_page", "transform"} & set(
            before
        )
        asked = asked_values(document)
        for block in above[start:]:
            name_loop(document, block.data, loop_around(document, block))
            Delete(block=block.id).apply(document)
            drop_parameters(block.data.get("actions"), asked, self.row)
            use_item(block.data, self.row)
            if isinstance(title := block.data.get("title"), str):
                block.data["title"] = _for_any_item(title, self.row)
        rows = before["label"] if is_read else _add(document, self.place, table)
        given = {"title": "For every row", "loop_over": f"{{{{ {rows}.output }}}}"}
        loop = _block(document, "each row", "for_loop", **given, loop_blocks=inner)
        collect_what_it_reads(loop)
        return _add(document, self.place, loop)


class Follow(Operation):
    """Take a recorded value from another column of the loop's item or, with none, keep it fixed."""

    op: Literal["follow"] = "follow"
    block: str
    action: Done
    column: str | None
    item: Row

    def apply(self, document: Document) -> str | None:
        was = action_of(self.action, self.item)
        changes = {"column": self.column, "is_fixed": self.column is None}
        done = self.action.model_copy(update=changes)
        cell = "" if self.column is None else self.item.cells.get(self.column, "")
        kept = done.date_format if re.match(r"\d{4}-", cell) else ""
        done.date_format = next(iter(date_formats(done, cell) + date_parts(done, cell)), kept)
        for _, action in reversed(list(parts(document.block(self.block).data.get("actions")))):
            if isinstance(action, dict) and all(
                action.get(it) == was.get(it) for it in ("do", "target")
            ):
                before = action.pop("value", None)
                is_upload = done.do == "upload"
                action |= (
                    with_file(document, done, self.item)
                    if is_upload
                    else action_of(done, self.item)
                )
                if is_upload:
                    drop_unused_file(document, before)
                return None
        raise RefusedError("That step is no longer in the draft.")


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
        value = target_of(self.step.target, item)
        return SetField(block=self.block, path=self.path, value=value).apply(document)


def _blocks_above(document: Document, place: Place) -> list[Found]:
    owner = document.blocks.get(place.owner)
    at = (*(owner.at if owner else ()), *place.path)
    siblings = [block for block in document.blocks.values() if block.at[:-1] == at]
    ids = [block.id for block in siblings]
    return siblings[: ids.index(place.before)] if place.before in ids else siblings


def _block(document: Document, words: str, block_type: str, **fields: Any) -> BlockData:
    return {
        "block_type": block_type,
        "label": free_name(words[:40], document.names_in_use()),
        **fields,
    }


def _add(document: Document, place: Place, block: BlockData) -> str:
    document.insert([block], place)
    return str(block["label"])


def _table_block(document: Document, table: Any, heading: str, columns: list[str]) -> BlockData:
    fields: dict[str, Any] = {"title": f"Read {heading[:60] or 'a table'}"}
    fields["table"] = target_of(table, None)
    if columns:
        fields["columns"] = [literal(column) for column in columns]
    return _block(document, heading or "rows", "extraction", **fields, pages="all")


def _is_corrected(last: dict[str, Any], action: dict[str, Any]) -> bool:
    """Whether an action takes the last one's place: more was typed, or the click was a double."""
    pair = last.get("do"), action["do"]
    is_later_value = set(pair) <= {"fill", "select"} or set(pair) <= {"check", "uncheck"}
    is_same = last.get("target") == action.get("target")
    return is_same and (is_later_value or pair == ("click", "double_click"))


def _for_any_item(text: str, item: Row | None) -> str:
    """The sample's "Ada Jansen" is no name for a step that serves each item."""
    columns = {value: column or "item" for column, value in item.values.items()} if item else {}
    pieces = around_values(text, list(columns))
    return "".join(f"the {columns[it]}" if at % 2 else it for at, it in enumerate(pieces))


def _title(verb: str, called: str) -> str:
    # A count or a row's number will be another one tomorrow.
    lasting = [word for word in called.split() if not re.search(r"\d", word)]
    return " ".join([verb, *lasting])[:70]


def _name_after_send(block: BlockData, last: Done, item: Row | None) -> None:
    """A question about a block is about what it sends. A title that a person gave it stays."""
    verbs = tuple(
        choice_words(str(it.get("do"))) for it in block["actions"] if isinstance(it, dict)
    )
    if not str(block.get("title")).startswith(verbs):
        return
    if last.do == "press" and last.value == "Enter":
        block["title"] = "Fill in and press Enter"
    elif last.do == "click" and (last.target or {}).get("role") != "text":
        block["title"] = _title("Fill in and click", _for_any_item(last.called, item))
