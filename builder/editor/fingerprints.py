"""Tells whether an earlier result is still what a block of the draft would give."""

import hashlib
import json
import re
from typing import NamedTuple

from blocks.language.shapes import parts
from builder.editor import references
from builder.editor.document import Document
from builder.editor.identity import Draft, names_in
from builder.editor.sample_scope import blocks_before, list_field, loops_around, parameters_of
from builder.editor.sources import reads_previous

ONLY_FOR_PEOPLE = ("label", "title", "note", "todo")
NAME = re.compile(r"\bid_[0-9a-f]{16}")


class Fingerprint(NamedTuple):
    block_id: str  # The lasting one.
    digest: str  # Of its settings, and those of the blocks that it takes data from.


NO_BLOCK = Fingerprint("", "")


def fingerprints(draft: Draft) -> dict[str, Fingerprint]:
    """By label. Renames make no difference to them."""
    document = Document(draft.source)
    blocks = document.blocks
    lasting = {name: f"id_{_digest(key)}" for key, name in names_in(draft).items()}
    by_position = {key for key, block in blocks.items() if reads_previous(block.data)}
    references.rename(document.data, lasting)
    for block in blocks.values():
        for key in ONLY_FOR_PEOPLE:
            block.data.pop(key, None)
    digests = {
        lasting[name]: _digest(value)
        for name, value in _givens(document).items()
        if name in lasting
    }
    found: dict[str, Fingerprint] = {}
    lists: dict[str, str] = {}  # Inside a loop its name gives the item, so only its list counts.
    for key, block in blocks.items():
        loops = loops_around(document, block)
        seen = digests | {lasting.get(it.id, it.id): lists[it.id] for it in loops}
        listed = json.dumps(list_field(block.data))
        lists[key] = _digest([listed, [seen.get(name) for name in NAME.findall(listed)]])
        settings = json.dumps(block.data, sort_keys=True)
        sources = [seen.get(name) for name in NAME.findall(settings)]
        if key in by_position:
            above = [it for it in blocks_before(document, block) if it.id in found]
            sources += [found[it.id].digest for it in above[-1:]]
        found[key] = Fingerprint(draft.block_ids[key], _digest([settings, sources]))
        digests[lasting.get(key, key)] = found[key].digest
    return found


def _givens(document: Document) -> dict[str, object]:
    constants = {str(key): value for key, value in parts(document.data.get("constants"))}
    return constants | {it.key: it.default for it in parameters_of(document)}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]
