"""Writes changed data back into the YAML text that it came from.

What did not change keeps its exact lines. A comment belongs to the entry below or beside it, and
travels with that entry when it moves to another list. The result is always read back, so unusual
YAML can cost its layout but never its meaning.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from blocks.language import yaml_io
from blocks.language.shapes import parts

QUOTED_OR_COMMENT = re.compile(
    r"""(?<![^\s\[{,:])(?:"(?:\\.|[^"\\])*"|'(?:''|[^'])*')|(?P<comment>(?:^|\s+)#.*)"""
)
OPENS_A_BLOCK = re.compile(r":(?: +&\S+)?\s*$")
PLAIN_IN_FLOW = re.compile(r"[^\W\d][\w.@/-]*(?: [\w.@/-]+)*")
DASH = re.compile(r"-(?:\s|$)")


@dataclass
class Entry:
    """A key with its value, or a list's item, with no indentation of its own."""

    above: list[str]
    lines: list[str]
    was: str = ""  # Its value as JSON.
    inner: "Layout | None" = None

    @property
    def is_inline(self) -> bool:
        """Whether it is a list or mapping with something between its brackets."""
        return self.was.startswith(("[", "{")) and len(self.was) > 2 and not self.inner


@dataclass
class Layout:
    """A mapping or list written line by line."""

    is_list: bool
    indent: int
    entries: dict[str | int, Entry] = field(default_factory=dict)
    below: list[str] = field(default_factory=list)


class YamlText:
    def __init__(self, source: str, data: Any) -> None:
        """`data` is what `source` holds. Change it in place, then call `written`."""
        self.source, self.data = source, data
        self._items: dict[int, tuple[Any, Entry]] = {}  # Holding each object keeps its id taken.
        self._layout = self.learn(source, data)

    def learn(self, source: str, data: Any) -> Layout | None:
        """Note how `data` is written, so that its items look the same wherever they are put."""
        text = source.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n")
        return self._read(text.split("\n"), data)

    def written(self) -> str:
        return _text(self._collection(self.data, self._layout)) if self.data else "{}\n"

    def rewritten(self) -> str:
        """A fresh layout, for when `written` means something else, as aliases can make it."""
        fresh = yaml_io.dump(self.data)
        return _text([it for it in comments_in(self.source) if it not in fresh]) + fresh

    def excerpt(self, items: list[Any]) -> str:
        """Some items of the document, with their comments, as a list of their own."""
        text = _text(self._collection(items, None)).lstrip("\n")
        with suppress(yaml_io.YamlError):
            if same(yaml_io.parse(text)[0].data, items):
                return text
        return _text(_dumped(items))

    def _read(self, lines: list[str], data: Any) -> Layout | None:
        first = next((line for line in lines if not _is_remark(line)), "")
        if not data or not isinstance(data, dict | list) or first.lstrip()[:1] in "{[*&!":
            return None
        layout = Layout(isinstance(data, list), len(first) - len(first.lstrip(" ")))
        entries, layout.below = _split(_dedented(lines, layout.indent), layout.is_list)
        if len(entries) != len(data):
            return None
        for entry, (key, value) in zip(entries, parts(data), strict=True):
            entry.was, head = json.dumps(value), entry.lines[0]
            if layout.is_list:
                entry.inner = self._read(
                    [f" {head[1:]}" if head[1:] else "", *entry.lines[1:]], value
                )
                if isinstance(value, dict | list):
                    self._items[id(value)] = (value, entry)
            elif OPENS_A_BLOCK.search(head.removesuffix(_comment(head))):
                entry.inner = self._read(entry.lines[1:], value)
            layout.entries[key] = entry
        return layout

    def _collection(self, data: Any, layout: Layout | None) -> list[str]:
        if layout and layout.is_list != isinstance(data, list):
            layout = None
        lines: list[str] = []
        for key, value, entry in self._matched(data, layout):
            lines += entry.above if entry else []
            lines += self._entry(key, value, entry)
        return lines + (layout.below if layout else [])

    def _matched(
        self, data: Any, layout: Layout | None
    ) -> list[tuple[str | int, Any, Entry | None]]:
        """Each key or index with its value, and the entry that it was read from."""
        old = dict(layout.entries) if layout else {}
        found: list[tuple[str | int, Any, Entry | None]] = []
        for position, (key, value) in enumerate(parts(data)):
            if isinstance(data, dict):
                entry = old.get(key)
                if entry is None and len(old) == len(data) and list(old)[position] not in data:
                    renamed = list(old.values())[position]
                    head = _dumped({key: 0})[0].removesuffix(" 0") + _comment(renamed.lines[0])
                    entry = Entry(renamed.above, [head], inner=renamed.inner)
            elif isinstance(value, dict | list):
                entry = self._items.get(id(value), (None, None))[1]
            else:
                equal = (at for at, it in old.items() if it.was == json.dumps(value))
                edited = position if layout and len(layout.entries) == len(data) else -1
                entry = old.pop(next(equal, edited), None)
            found.append((key, value, entry))
        return found

    def _entry(self, key: str | int, value: Any, entry: Entry | None) -> list[str]:
        if entry and entry.was == json.dumps(value):
            return entry.lines
        is_item, inner = isinstance(key, int), entry.inner if entry else None
        head = "-" if is_item else _dumped({key: 0})[0].removesuffix(" 0")
        remarks = _remarks(entry) if entry else []
        beside, above = "".join(remarks[:1]), [remark.strip() for remark in remarks[1:]]
        if not value or not isinstance(value, dict | list):
            first, *rest = _dumped([value] if is_item else {key: value})
            return [*above, first + beside, *rest]
        if entry and entry.is_inline and _fits_a_line(value):
            return [*above, f"{head} {_inline(value)}{beside}"]
        indent = inner.indent if inner and inner.is_list == isinstance(value, list) else 2
        body = [line and " " * indent + line for line in self._collection(value, inner)]
        if not is_item:
            return [*above, entry.lines[0] if entry and inner else head + beside, *body]
        above = [] if inner else [remark.strip() for remark in remarks]
        return [*above, f"-{body[0][1:]}", *body[1:]]


def same(one: Any, other: Any) -> bool:
    """Equal as a file sees it: 1 is not true, and the order of keys counts."""
    return json.dumps(one) == json.dumps(other)


def comments_in(source: str) -> list[str]:
    return [comment.strip() for line in source.split("\n") if (comment := _comment(line))]


def _split(lines: list[str], is_list: bool) -> tuple[list[Entry], list[str]]:
    """The entries of a mapping or list that starts at the margin, and the remarks after them."""
    entries: list[Entry] = []
    waiting: list[str] = []
    for line in lines:
        at_margin = not line.startswith(" ")
        if _is_remark(line) and (at_margin or waiting or not entries):
            waiting.append(line)
        elif not entries or (
            at_margin and line[0] not in "]}" and (is_list or not DASH.match(line))
        ):
            entries.append(Entry(waiting, [line]))
            waiting = []
        else:
            entries[-1].lines += [*waiting, line]
            waiting = []
    # An indented remark after an empty line may be part of a text, like a comment in code.
    for entry, after in zip(entries, [*(it.above for it in entries[1:]), waiting], strict=False):
        own = max((at + 1 for at, line in enumerate(after) if line.startswith(" ")), default=0)
        entry.lines += after[:own]
        del after[:own]
    return entries, waiting


def _is_remark(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#") or line.startswith(("---", "%"))


def _comment(line: str) -> str:
    found = (match["comment"] for match in QUOTED_OR_COMMENT.finditer(line))
    return next(filter(None, found), "")


def _remarks(entry: Entry) -> list[str]:
    """The comments that writing the entry anew would lose."""
    lines = entry.lines if entry.is_inline else entry.lines[:1]
    return [f"  {comment.strip()}" for line in lines if (comment := _comment(line))]


def _dedented(lines: list[str], indent: int) -> list[str]:
    return [line[:indent].lstrip(" ") + line[indent:] for line in lines]


def _dumped(data: Any) -> list[str]:
    lines = yaml_io.dump(data).removesuffix("\n").split("\n")
    return _dedented(lines, 2) if isinstance(data, list) else lines


def _fits_a_line(value: Any) -> bool:
    """Blocks inside it, or text of several lines, read better on lines of their own."""
    if isinstance(value, str):
        return "\n" not in value
    inner = [part for _, part in parts(value)]
    holds_blocks = any(isinstance(part, dict) and "block_type" in part for part in inner)
    return not holds_blocks and all(map(_fits_a_line, inner))


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(k)}: {_inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    is_plain = isinstance(value, str) and PLAIN_IN_FLOW.fullmatch(value)
    if is_plain and yaml_io.plain_scalar(value) == value:
        return str(value)
    return json.dumps(value, ensure_ascii=bool(yaml_io.NEEDS_ESCAPES.search(str(value))))


def _text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
