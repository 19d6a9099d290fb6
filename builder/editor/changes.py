"""Says in sentences how one draft differs from another."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from blocks.language.rules import Rule, rule_words
from blocks.language.shapes import parts
from blocks.language.values import to_text
from blocks.language.workflow import Workflow
from blocks.workflows.registry import class_of
from builder.editor import references
from builder.editor.document import Document, Found
from builder.editor.field_types import arms_of, holds_blocks
from builder.editor.fingerprints import Fingerprint
from builder.editor.identity import Draft, first_draft, fresh_ids, renames
from builder.editor.wording import choice_words, name_words, with_sources
from builder.editor.yaml_text import comments_in, same
from builder.models import Version


@dataclass(frozen=True)
class Sentence:
    text: str
    before: str = ""
    after: str = ""


def lasting_ids(version: Version) -> dict[str, str]:
    """By label."""
    return {label: Fingerprint(*it).block_id for label, it in (version.block_ids or {}).items()}


def former_labels(earlier: Version | None, ids: dict[str, str]) -> dict[str, str]:
    """For each block of `ids`, the label that it had in the earlier version."""
    labels = {lasting: label for label, lasting in lasting_ids(earlier).items()} if earlier else {}
    return {label: labels[lasting] for label, lasting in ids.items() if lasting in labels}


def between_texts(before: str, after: str, renamed: dict[str, str] | None = None) -> list[Sentence]:
    """`renamed` gives blocks' former labels, to tell one from another that has taken its name."""
    old, blocks = first_draft(before), Document(after).blocks
    known = {blocks[label].at: was for label, was in (renamed or {}).items() if label in blocks}
    return between(old, old.followed_by(after, fresh_ids(1), known))


def between(before: Draft, after: Draft) -> list[Sentence]:
    if before.source == after.source:
        return []
    if not after.is_readable or (before.source and not before.is_readable):
        return [Sentence("Changed the YAML, which had a mistake.")]
    sentences = list(_Comparison(before, after).sentences())
    old, new = comments_in(before.source), comments_in(after.source)
    if not sentences and old != new:
        removed, added = [it for it in old if it not in new], [it for it in new if it not in old]
        return [Sentence("Changed the comments.", "\n".join(removed), "\n".join(added))]
    return sentences or [Sentence("Changed how the YAML is written.")]


class _Comparison:
    def __init__(self, before: Draft, after: Draft) -> None:
        self.old, self.new = Document(before.source), Document(after.source)
        self.old_blocks = {before.block_ids[key]: it for key, it in self.old.blocks.items()}
        self.new_blocks = {after.block_ids[key]: it for key, it in self.new.blocks.items()}
        self.old_homes, self.new_homes = _homes(before, self.old), _homes(after, self.new)
        self.plain = _Wording(lambda text: with_sources(text, self.new))
        # A use that only followed a rename is no change of its own.
        references.rename(self.old.data, renames(before, after))

    def sentences(self) -> Iterator[Sentence]:
        yield from self._fields(Workflow, self.old.data, self.new.data, "the workflow")
        old, new = (
            [name for name, _ in parts(it.data.get("subflows"))] for it in (self.old, self.new)
        )
        yield from (Sentence(f"Removed the reusable part “{it}”.") for it in old if it not in new)
        yield from (Sentence(f"Added the reusable part “{it}”.") for it in new if it not in old)
        for key, block in self.old_blocks.items():
            if key not in self.new_blocks:
                yield Sentence(f"Removed {_called(block)}.", self._settings(block))
        moved = self._moved()
        for key, block in self.new_blocks.items():
            if key not in self.old_blocks:
                text = f"Added {_called(block)} {self._place(block)}."
                yield Sentence(text, after=self._settings(block))
                continue
            if key in moved:
                yield Sentence(f"Moved {_called(block)}: it is now {self._place(block)}.")
            was = self.old_blocks[key].data
            yield from self._fields(class_of(block.data), was, block.data, _called(block))

    def _moved(self) -> set[str]:
        moved = {key for key, home in self.new_homes.items() if self.old_homes.get(key) != home}
        for home in set(self.new_homes.values()):
            old = [key for key, it in self.old_homes.items() if it == home]
            new = [key for key, it in self.new_homes.items() if it == home]
            for kind, _, _, start, end in SequenceMatcher(None, old, new).get_opcodes():
                moved |= set(new[start:end]) if kind != "equal" else set()
        return moved

    def _place(self, block: Found) -> str:
        if above := self.new.by_location.get((*block.at[:-1], int(block.at[-1]) - 1)):
            return f"after {_called(above)}"
        if outer := self.new.around(block.at)[:-1]:
            return f"inside {_called(outer[-1])}"
        if block.at[0] == "subflows":
            return f"in the reusable part “{block.at[1]}”"
        return (
            "at the start" if block.at[0] == "blocks" else "among the blocks that always run last"
        )

    def _fields(
        self, model: type[BaseModel], old: dict[str, Any], new: dict[str, Any], owner: str
    ) -> Iterator[Sentence]:
        for key in old | new:
            default = _default(model, key)
            if key in ("format", "subflows") or same(old.get(key, default), new.get(key, default)):
                continue
            before, after = (self.plain.field(model, key, it.get(key)) for it in (old, new))
            if before == after:  # Two formulas can have the same plain words.
                before, after = (_Wording(str).field(model, key, it.get(key)) for it in (old, new))
            if before != after:
                verb = "Changed" if before and after else "Set" if after else "Cleared"
                yield Sentence(f"{verb} “{_title(model, key)}” of {owner}.", before, after)

    def _settings(self, block: Found) -> str:
        """Those that someone chose, and not those that every new block of its type has."""
        model = class_of(block.data)
        chosen = {
            key: value
            for key, value in block.data.items()
            if key not in ("block_type", "label", "title")
            and not same(value, model.spec.starts_with.get(key, _default(model, key)))
        }
        return self.plain.value(chosen, model, "\n")


@dataclass(frozen=True)
class _Wording:
    of_text: Callable[[str], str]

    def field(self, model: type[BaseModel] | None, key: str, value: Any) -> str:
        info = model.model_fields.get(key) if model else None
        if info is None:
            return self.value(value, None)
        if holds_blocks(info):
            return ""
        arm = arms_of(info.annotation)[0][0]
        if arm.kind in ("list", "mapping"):
            arm = arms_of(arm.annotation)[0][0]
        if arm.kind == "choice" and value in arm.annotation:
            return choice_words(value)
        return self.value(value, arm.annotation if arm.kind == "group" else None)

    def value(self, value: Any, model: type[BaseModel] | None, joint: str = ", ") -> str:
        if isinstance(value, list):
            return "; ".join(filter(None, (self.value(item, model) for item in value)))
        if isinstance(value, bool):
            return "Yes" if value else "No"
        if not isinstance(value, dict):
            return self.of_text(to_text(value))
        if model is Rule and value.keys() <= {"field", "op", "value"}:
            return self.of_text(rule_words(value))
        said = ((key, self.field(model, str(key), it)) for key, it in parts(value))
        return joint.join(f"{_title(model, str(key))}: {words}" for key, words in said if words)


def _homes(draft: Draft, document: Document) -> dict[str, str]:
    """By a block's lasting id, that of the list which it is in."""
    blocks = document.blocks.items()
    return {draft.block_ids[key]: draft.nodes[block.at[:-1]].id for key, block in blocks}


def _called(block: Found) -> str:
    return f"“{block.title}”"


def _default(model: type[BaseModel], key: str) -> Any:
    info = model.model_fields.get(key)
    if info is None or info.is_required():
        return None
    return to_jsonable_python(info.get_default(call_default_factory=True))


def _title(model: type[BaseModel] | None, key: str) -> str:
    info = model.model_fields.get(key) if model else None
    return (info.title or name_words(key)) if info else key
