"""Makes every use of a label, key or subflow follow it to a new name."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from blocks.fields import BlockData, Children, Control, IsCondition, RefersTo, Verbatim
from blocks.language.conditions import SHORTHANDS
from blocks.language.evaluation import is_dynamic
from blocks.language.expressions import fstrings
from blocks.language.shapes import Shape, parts, shape_of
from blocks.language.workflow import Workflow
from blocks.workflows.registry import class_of
from blocks.workflows.tree import all_blocks

TEXT = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
TAG = re.compile(
    r"\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}|\{#.*?#\}"
    rf"|(?P<code>\{{\{{(?:{TEXT}|[^\"'])*?\}}\}}|\{{%(?:{TEXT}|[^\"'])*?%\}})",
    re.DOTALL,
)
TOKEN = re.compile(
    r"(?P<table>(?<![.\w])"
    r"(?:steps|inputs|outputs|workflow_run_outputs|run\.inputs|run\[[\"']inputs[\"']\])"
    r"(?:\.get\(\s*[\"']|\.|\[\s*[\"']))"
    r"(?P<key>\w+)(?P<close>[\"']?)"
    rf"|(?P<prefix>\b[rRfF]{{1,2}})?(?P<text>\"\"\".*?\"\"\"|'''.*?'''|{TEXT})"
    r"|#[^\n]*|(?P<lead>[.|$]\s*)?(?P<name>\b[^\W\d]\w*)",
    re.DOTALL,
)
IS_CALLED = re.compile(r"\s*\(")
IS_GIVEN = re.compile(r"(?P<space>\s*)=(?!=)")


def rename(document: dict[str, Any], names: dict[str, str]) -> None:
    """Change, in place, the uses of labels and keys. `names` maps old to new."""
    rewrite(document, shape_of(Workflow), _Renamer(names, code=False))
    rename_in([data for _, data in all_blocks(document)], names)


def rename_in(blocks: list[BlockData], names: dict[str, str]) -> None:
    for data in blocks:
        # Code only has a name as a variable if it was handed over.
        handed = {str(name).removesuffix("_output") for _, name in parts(data.get("parameters"))}
        rewrite(data, shape_of(class_of(data)), _Renamer(names, code=bool(handed & set(names))))


def rename_in_formulas(data: BlockData, names: dict[str, str]) -> None:
    """Only where a name may become a longer expression: not in code, nor in a list of names."""
    renamer = _Renamer(names, code=False)

    def renamed(text: str, marks: tuple[Any, ...]) -> str:
        return text if any(isinstance(it, RefersTo) for it in marks) else renamer(text, marks)

    rewrite(data, shape_of(class_of(data)), renamed)


def rename_subflow(document: dict[str, Any], old: str, new: str) -> None:
    def renamed(text: str, marks: tuple[Any, ...]) -> str:
        return new if text == old and RefersTo("subflow") in marks else text

    for _, data in all_blocks(document):
        rewrite(data, shape_of(class_of(data)), renamed)


def used_by(blocks: list[BlockData], settings: dict[str, Any] | None = None) -> set[str]:
    """The names that blocks, and a workflow's own settings, refer to, whether they exist or not."""
    collector = _Collector()
    rewrite(settings, shape_of(Workflow), collector)
    for data in blocks:
        rewrite(data, shape_of(class_of(data)), collector)
    return collector.found


def read_by(data: BlockData) -> set[str]:
    """The names whose data a block's own fields use. A jump to a block reads nothing of it."""
    collector = _Collector()

    def look(text: str, marks: tuple[Any, ...]) -> str:
        return text if RefersTo("later_block") in marks else collector(text, marks)

    rewrite(data, shape_of(class_of(data)), look)
    return collector.found


def mentions(data: BlockData, shape: Shape, name: str, path: str = "") -> bool:
    """Whether a block's own fields use a name or, with a `path` like `.total`, that part of it."""
    renamer, found = _Renamer({name: f"{name}x"}, code=True), []
    part = re.compile(rf"{re.escape(name + path)}(?!\w)")

    def look(text: str, marks: tuple[Any, ...]) -> str:
        found.append(renamer(text, marks) != text and (not path or bool(part.search(text))))
        return text

    rewrite(data, shape, look)
    return any(found)


Change = Callable[[str, tuple[Any, ...]], str]


def rewrite(data: Any, shape: Shape, change: Change, marks: tuple[Any, ...] = ()) -> None:
    for key, value in list(parts(data)):
        inner = shape.part(key)
        if isinstance(value, str):
            data[key] = change(value, marks + inner.marks)
        elif not inner.mark(Children):
            rewrite(value, inner, change, marks + inner.marks)


class _Renamer:
    def __init__(self, names: dict[str, str], *, code: bool) -> None:
        self.names = {f"{old}_output": f"{new}_output" for old, new in names.items()} | names
        self.code = code

    def renamed(self, name: str) -> str:
        return self.names.get(name, name)

    def __call__(self, text: str, marks: tuple[Any, ...]) -> str:
        if RefersTo("names") in marks or RefersTo("later_block") in marks:
            return self.renamed(text)
        if Control("code") in marks:
            return self.in_code(text, assigns=True) if self.code else text
        if Verbatim() in marks:
            return text
        if any(isinstance(mark, IsCondition) for mark in marks):
            if "".join(text.partition(":")[:2]) in SHORTHANDS:
                return text
            if not is_dynamic(text):
                return self.in_code(text)
        if text.startswith("$ "):
            return f"$ {self.in_code(text[2:])}"
        if not is_dynamic(text):
            return text
        return TAG.sub(
            lambda tag: self.in_code(tag[0], jinja=True) if tag["code"] else tag[0], text
        )

    def in_code(self, code: str, *, jinja: bool = False, assigns: bool = False) -> str:
        def token(match: re.Match[str]) -> str:
            if match["table"]:
                return match["table"] + self.renamed(match["key"]) + match["close"]
            lead, name = match["lead"] or "", match["name"]
            if not name or (lead and (jinja or not lead.startswith("|"))):
                return match[0]
            given = IS_GIVEN.match(code, match.end())
            # In statements, `a, b = …` assigns, and is told from a keyword by its space.
            is_keyword = given and not (assigns and given["space"])
            if is_keyword and code[: match.start()].rstrip().endswith(("(", ",")):
                return match[0]
            is_function = IS_CALLED.match(code, match.end()) and not assigns
            return match[0] if is_function else lead + self.renamed(name)

        pieces, done, at = [], 0, 0
        while match := TOKEN.search(code, at):
            changes, at = [(*match.span(), token(match))], match.end()
            if "f" in (match["prefix"] or "").lower():
                with suppress(SyntaxError):  # A draft may be unfinished.
                    spans, at = fstrings.code_within(code, match.start())
                    changes = [(start, end, self.in_code(code[start:end])) for start, end in spans]
            for start, end, text in changes:
                pieces += [code[done:start], text]
                done = end
        return "".join(pieces) + code[done:]


class _Collector(_Renamer):
    """Notes each name that a rename would look at, and changes none."""

    def __init__(self) -> None:
        super().__init__({}, code=False)
        self.found: set[str] = set()

    def renamed(self, name: str) -> str:
        self.found |= {name, name.removesuffix("_output")}
        return name
