"""The settings beside the canvas: a block's, or the workflow's own."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from accounts.credentials import password_names
from blocks.base import Block, Unavailable
from blocks.language.shapes import parts
from blocks.language.workflow import Workflow
from blocks.workflows.checks import END
from blocks.workflows.registry import class_of
from builder import models
from builder.editor.canvas import about
from builder.editor.document import WORKFLOW, Document, Found
from builder.editor.form_builder import Form, Input
from builder.editor.identity import Draft, first_draft
from builder.editor.sample_scope import blocks_in_sight, parameters_of

ON_FAILURE = (
    "max_retries",
    "continue_on_failure",
    "next_loop_on_failure",
    "timeout_seconds",
    "on_interrupt",
)


@dataclass
class Tab:
    key: str
    name: str
    form: Input


def panel_for(
    document: Document, selected: str | None, draft: Draft | None = None
) -> dict[str, Any]:
    draft = draft or first_draft(document.loaded.source)
    if selected == WORKFLOW and document.is_readable:
        return {"selected": WORKFLOW, "tabs": _workflow_tabs(document, draft)}
    if selected not in document.blocks:
        return {}
    block = document.blocks[selected]
    cls = class_of(block.data)
    return {
        "selected": selected,
        "found": block,
        "spec": cls.spec,
        "about": "" if cls is Unavailable else about(cls),
        "uses_browser": cls.spec.uses_browser,
        "tabs": _block_tabs(document, draft, block, cls),
        "excerpt": document.text.excerpt([block.data]),
    }


def _workflow_tabs(document: Document, draft: Draft) -> list[Tab]:
    form = Form(WORKFLOW, document.problems.get(WORKFLOW, []), {}, draft.nodes)
    data = {key: value for key, value in document.data.items() if key != "subflows"}
    whole = form.of(Workflow, data, ())
    parameters = [it for it in whole.inputs if it.path == ("parameters",)]
    parameters[0].help = "What each run is asked for, such as a month or an address."
    rest = [it for it in whole.inputs if it.path[0] not in ("parameters", "format", "subflows")]
    return [
        Tab("settings", "Settings", replace(whole, inputs=rest)),
        Tab("parameters", "Parameters", replace(whole, inputs=parameters, problems=[])),
    ]


def _block_tabs(document: Document, draft: Draft, block: Found, cls: type[Block]) -> list[Tab]:
    form = Form(
        block.id, document.problems.get(block.id, []), _options(document, block), draft.nodes
    )
    whole = form.of(cls, block.data, block.at)
    inputs = {str(it.path[0]): it for it in whole.inputs}
    whole.problems += inputs.pop("block_type").problems
    inputs["label"].kind = "label"
    inputs["title"].placeholder = cls.spec.name
    inputs["needs"].is_folded = not block.data.get("needs")
    own_timeout = {"timeout_seconds"} if cls.times_itself else set()
    on_failure = [inputs.pop(key) for key in ON_FAILURE if key not in own_timeout]
    title = inputs.pop("title")
    # A type's own fields come before those that every block has.
    settings = sorted(inputs.values(), key=lambda it: it.path[0] in Block.model_fields)
    return [
        Tab("settings", "Settings", replace(whole, inputs=[title, *settings])),
        Tab("failure", "If it fails", replace(whole, inputs=on_failure, problems=[])),
    ]


def _options(document: Document, block: Found) -> dict[str, list[tuple[str, str]]]:
    """What a field that names something can choose from."""
    parameters = parameters_of(document)
    later = [
        (f"{it.number}. {it.title}", it.label)
        for it in document.blocks.values()
        if it.at[:-1] == block.at[:-1] and it.number > block.number
    ]
    earlier = [(f"{it.number}. {it.title}", it.label) for it in blocks_in_sight(document, block)]
    asked = [
        (f"Ask at each run: {it.title or it.key}", f"{{{{ {it.key} }}}}")
        for it in parameters
        if it.type == "credential"
    ]
    return {
        "later_block": [*later, ("The end of this list", END)],
        "subflow": [(str(name), str(name)) for name, _ in parts(document.data.get("subflows"))],
        "names": [*((it.title or it.key, it.key) for it in parameters), *earlier],
        "credential": [*((name, name) for name in password_names()), *asked],
        "workflow": _workflows(),
    }


def _workflows() -> list[tuple[str, str]]:
    published = models.Workflow.objects.exclude(live=None).order_by("title", "key")
    listed = list(published.values_list("title", "key"))
    titles = Counter(title for title, _ in listed)
    return [(f"{title} ({key})" if titles[title] > 1 else title, key) for title, key in listed]
