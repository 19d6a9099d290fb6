"""What is left to do before a draft can be relied on: to mend, to fill in, to connect, to test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from accounts.credentials import credential_names
from accounts.variables import variables
from blocks.fields import BlockData, Control
from blocks.language.evaluation import is_dynamic
from blocks.language.shapes import shape_of
from blocks.loader import Loaded
from blocks.services.documents import ocr
from blocks.workflows.registry import class_of, name_of
from blocks.workflows.tree import memories_in
from builder.editor import references
from builder.editor.corrections import ignored_corrections
from builder.editor.document import WORKFLOW, Document, Found, todo_of
from builder.editor.fingerprints import Fingerprint
from builder.editor.history import draft_of
from builder.editor.rebase import editable
from builder.editor.sample_scope import parameters_of
from builder.models import Workflow
from builder.names import workflows_named

SECRET = re.compile(r"""(?<![\w.])secrets(?:\.(\w+)\b(?!\()|\[\s*["'](.+?)["']\s*\])""")
VARIABLE = re.compile(r"\brun\.variables\.(\w+)\b(?!\()")


@dataclass(frozen=True)
class Entry:
    kind: Literal["mistake", "todo", "connect", "notice", "caution", "test"]
    text: str
    block: Found | None = None
    line: int | None = None
    field: str = ""
    row: int = 0  # In its `todo`.

    @property
    def block_id(self) -> str:
        return self.block.id if self.block else WORKFLOW


def checklist(workflow: Workflow, document: Document) -> list[Entry]:
    """Mistakes first, then in the order of the flow."""
    entries = [
        Entry(problem.severity, problem.message, document.blocks.get(block_id), problem.line)
        for block_id, problems in document.problems.items()
        for problem in problems
    ]
    for block in (None, *document.blocks.values()):
        listed = enumerate(todo_of(block.data if block else document.data))
        entries += [Entry("todo", text, block, row=row) for row, text in listed]
    entries += _to_connect(document)
    entries += [Entry("caution", text, block) for block, text in ignored_corrections(document)]
    entries += _uses_of_disabled(document)
    entries += _scans_without_ocr(document)
    entries += _inherited_memories(workflow, document)
    entries.sort(key=lambda it: (it.kind != "mistake", it.block.number if it.block else 0))
    if document.blocks and not workflow.runs.filter(status="completed").exists():
        entries.append(Entry("test", "Try it: choose Test run, and look at each block's result."))
    return entries


def _uses_of_disabled(document: Document) -> Iterator[Entry]:
    skipped = {
        key: block
        for key, block in document.blocks.items()
        if any(it.data.get("disabled") is True for it in document.around(block.at))
    }
    if not skipped:
        return
    for key, block in document.blocks.items():
        used = set() if key in skipped else references.read_by(block.data)
        for source in (it for label, it in skipped.items() if label in used):
            text = (
                f"This uses “{source.title}”, which is skipped and so gives nothing. "
                "Enable it again, or pick other data here."
            )
            yield Entry("caution", text, block)


def _scans_without_ocr(document: Document) -> Iterator[Entry]:
    """Only a caution: no scan may ever come, and a worker may have what this machine lacks."""
    for block in document.blocks.values():
        is_for_scans = class_of(block.data).reads_scans(block.data)
        if is_for_scans and not block.data.get("disabled") and not ocr.is_installed():
            text = "This machine cannot read scans or pictures yet, so one would fail here."
            yield Entry("caution", f"{text} {ocr.HOW_TO_INSTALL}", block)


def _inherited_memories(workflow: Workflow, document: Document) -> Iterator[Entry]:
    """A loop that stands in for a deleted one may have got its label, and so its seen items."""
    memories, live = memories_in(document.data), workflow.live
    if not (memories and live and live.block_ids):
        return
    published = {name: data for name, _, data in memories_in(live.document)}
    lasting_ids = draft_of(workflow).block_ids
    for name, at, data in memories:
        earlier, block = published.get(name), document.by_location[at]
        if earlier is None or data.get("seen_as"):
            continue
        if Fingerprint(*live.block_ids[earlier["label"]]).block_id != lasting_ids.get(block.id):
            text = (
                f"This loop will leave out what the published “{name_of(earlier)}” has done. For a "
                "fresh start, type a new name in “Remember the items under”."
            )
            yield Entry("caution", text, block)


def _to_connect(document: Document) -> Iterator[Entry]:
    for parameter in parameters_of(document):
        if parameter.type == "credential" and not credential_names():
            asked = parameter.title or parameter.key
            yield Entry("connect", f"Add a credential for “{asked}”, on the Credentials page.")
    yield from missing_names(document)


def missing_names(document: Document) -> Iterator[Entry]:
    """The credentials, workflows and variables that the blocks name, and the workspace lacks."""
    stored, known = set(credential_names()), set(variables())
    for block in document.blocks.values():
        for key, shape in shape_of(class_of(block.data)).fields.items():
            for absent in sorted(_credentials_in(block.data, key) - stored):
                text = f"Add the credential “{absent}” on the Credentials page, or choose another."
                yield Entry("connect", text, block, field=key)
            name = block.data.get(key)
            if not isinstance(name, str) or is_dynamic(name):
                continue
            if Control("workflow") in shape.marks and name and not workflows_named(name):
                text = f"Publish the workflow “{name}”, or choose another."
                yield Entry("connect", text, block, field=key)
    for name in sorted(set(VARIABLE.findall(str(document.data))) - known):
        yield Entry("connect", f"Add the variable “{name}” on the Variables page.")


def _credentials_in(data: BlockData, key: str) -> set[str]:
    """Those that one field of the block chooses, at any depth, or reads from `secrets`."""
    names: set[str] = set()

    def look(text: str, marks: tuple[Any, ...]) -> str:
        if is_dynamic(text):
            names.update(it[1] or it[2] for it in SECRET.finditer(text))
        elif Control("credential") in marks:
            names.add(text)
        return text

    references.rewrite({key: data.get(key)}, shape_of(class_of(data)), look)
    return names


def with_findings_to_do(source: str, loaded: Loaded) -> str:
    """What only the translation of a foreign file could see is written into its blocks, to last."""
    document = editable(source)
    found_again = {it.message for it in document.loaded.problems}
    for problem in loaded.problems:
        block = document.blocks.get(problem.block or "")
        data = block.data if block else document.data
        is_said = data.get("needs") and str(data["needs"]) in problem.message
        if problem.message not in found_again and not is_said:
            data["todo"] = [*todo_of(data), problem.message]
    return document.source()
