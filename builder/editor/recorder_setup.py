"""Makes the test that leads a browser to where someone wants to record, or to pick a target."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from blocks.fields import BlockData
from blocks.language.shapes import parts
from blocks.live_channel import ControlRequest
from blocks.loader import Loaded
from builder.editor import test_plans
from builder.editor.document import Document, Found, Place, free_name
from builder.editor.drafts import editable
from builder.editor.sample_scope import blocks_before, with_inner

OPENING = ("url", "parameters")  # With its steps, what brings a block to its page.


@dataclass
class Approach:
    """A copy of the draft, with a block that holds the browser for the person."""

    document: Document
    holder: Found
    wish: ControlRequest

    @classmethod
    def to_record(cls, source: str, place: Place) -> "Approach":
        return cls._with(editable(source), [], place, ControlRequest(mode="record"))

    @classmethod
    def to_pick(cls, source: str, block_id: str, path: list[str | int]) -> "Approach":
        """The block does what comes before the field, and no more."""
        document = editable(source)
        block = document.block(block_id)
        steps = [action for _, action in parts(block.data.get("actions"))]
        purpose = {"table": "table", "fields": "value"}.get(str(next(iter(path), "")), "click")
        if len(path) > 1 and path[0] == "actions" and isinstance(number := path[1], int):
            own = next((it for it in steps[number:][:1] if isinstance(it, dict)), {})
            steps, purpose = steps[:number], str(own.get("do", "click"))
        start = {key: block.data[key] for key in OPENING if block.data.get(key)}
        lead = []
        if steps or "url" in start:
            kind: BlockData = {"block_type": "navigation", "actions": steps}
            kind = kind if steps else {"block_type": "goto_url"}
            label = free_name(f"start of {block.label}", document.names())
            named = {"label": label, "title": block.title, "continue_on_failure": True}
            lead.append(deepcopy(kind | named | start))
        *_, outer = [None, *document.around(block.at[:-1])]
        inside = list(block.at[len(outer.at) if outer else 0 : -1])
        place = Place(path=inside, before=block.id, **({"owner": outer.id} if outer else {}))
        return cls._with(document, lead, place, ControlRequest(mode="pick", purpose=purpose))

    @classmethod
    def _with(
        cls, draft: Document, lead: list[BlockData], place: Place, wish: ControlRequest
    ) -> "Approach":
        wish.at = free_name("in the editor", draft.names())
        title = "Record" if wish.mode == "record" else "Pick on the page"
        draft.insert([*lead, {"block_type": "take_over", "label": wish.at, "title": title}], place)
        document = Document(draft.source())
        return cls(document, document.blocks[wish.at], wish)

    @property
    def leading_blocks(self) -> list[Found]:
        """The browser blocks that have to run first."""
        earlier = with_inner(self.document, blocks_before(self.document, self.holder))
        return [
            it for it in earlier if test_plans.uses_browser([it]) and not it.data.get("disabled")
        ]

    def from_nowhere(self) -> Loaded:
        """With an empty browser, which needs no inputs."""
        data: dict[str, Any] = deepcopy(self.document.data)
        for _, parameter in parts(data.get("parameters")):
            if isinstance(parameter, dict):
                parameter["required"] = False
        kept = {key: it for key, it in data.items() if key not in ("subflows", "finally_blocks")}
        return test_plans.runnable(self.document, kept | {"blocks": [self.holder.data]})
