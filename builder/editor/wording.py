"""Plain words for what the file says in its own terms."""

import re
from typing import Any

from blocks.language.rules import OP_WORDS, rule_words
from blocks.language.shapes import parts
from blocks.language.values import to_text
from builder.editor.document import Document

CHOICES = {
    **OP_WORDS,
    "string": "Text",
    "integer": "Whole number",
    "boolean": "Yes or no",
    "json": "Structured data",
    "fill": "Type into",
    "select": "Choose from a list",
    "check": "Tick",
    "uncheck": "Untick",
    "press": "Press a key",
    "goto": "Go to an address",
    "min": "Smallest",
    "max": "Largest",
    "oauth2": "OAuth 2",
    "retry": "Do it again",
    "ask": "Ask a person",
    ".": "Point (1,234.50)",
    ",": "Comma (1.234,50)",
}
ABBREVIATIONS = frozenset("csv pdf zip docx xlsx tls starttls sftp s3".split())
TAG = re.compile(r"\{\{\s*(?P<root>\w+)(?P<path>(?:\.\w+|\[[^\]]*\])*)(?P<rest>[^{}]*)\}\}")
EVERY = re.compile(r'\| map\(attribute="([^"]*)"\) \| join\(", "\)')
OWN_NAMES = {"current_item": "This item", "current_index": "Position", "_": "The previous result"}


def choice_words(choice: Any) -> str:
    text = to_text(choice)
    if text in ABBREVIATIONS:
        return text.upper()
    return CHOICES.get(text) or name_words(text)


def name_words(name: str) -> str:
    """`portal_url` as `Portal url`."""
    spaced = name.replace("_", " ").strip() or name
    return spaced[:1].upper() + spaced[1:]


def without_braces(text: str, document: Document) -> str:
    """`{{ invoices.output }}` as that block's name."""

    def words(tag: re.Match[str]) -> str:
        block = document.blocks.get(tag["root"])
        return _picked(tag, block.title if block else None)

    return TAG.sub(words, text)


def with_sources(text: str, document: Document) -> str:
    """The same where there is room to set picked data apart, and to say whose it is."""

    def words(tag: re.Match[str]) -> str:
        block = document.blocks.get(tag["root"])
        return f"[{_picked(tag, 'Result')}, from “{block.title}”]" if block else f"[{_picked(tag)}]"

    return TAG.sub(words, text)


def _picked(tag: re.Match[str], whole: str | None = None) -> str:
    """In the words of the picker. What a formula goes on to do stays as it is written."""
    fields = [it for it in re.findall(r"[^\W\d][\w ]*", tag["path"]) if it != "output"]
    whole = whole or OWN_NAMES.get(tag["root"]) or name_words(tag["root"])
    words = (OWN_NAMES.get(fields[-1]) or name_words(fields[-1])) if fields else whole
    rest = tag["rest"].strip().removesuffix("| urlencode").removesuffix("| safe_name").strip()
    if every := EVERY.fullmatch(rest):
        return f"Every {every[1]}"
    if rest.startswith("| length"):
        return f"How many: {words}{rest.removeprefix('| length')}"
    return f"{words} {rest}".strip()


def condition_words(test: dict[str, Any]) -> str:
    """When a branch is taken, or a loop goes on. Nothing if that is still to be said."""
    if test.get("is_default"):
        return "Otherwise"
    rules = [rule for _, rule in parts(test.get("where")) if isinstance(rule, dict)]
    joint = " or " if test.get("match") == "any" else " and "
    return joint.join(map(rule_words, rules)) or to_text(
        test.get("prompt") or test.get("condition")
    )
