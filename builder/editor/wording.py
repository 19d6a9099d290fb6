"""Plain words for what the file says in its own terms."""

import re
from typing import Any

from blocks.language.rules import OP_WORDS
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
SIMPLE_TAG = re.compile(r"\{\{\s*(\w+)((?:\.\w+|\[[^\]]*\])*)[^{}]*\}\}")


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
        fields = [it for it in re.findall(r"[^\W\d][\w ]*", tag[2]) if it != "output"]
        if fields:
            return name_words(fields[-1])
        return document.blocks[tag[1]].title if tag[1] in document.blocks else name_words(tag[1])

    return SIMPLE_TAG.sub(words, text)


def rule_words(rule: dict[str, Any]) -> str:
    comparison = choice_words(rule.get("op", "equals"))
    return f"{rule.get('field') or 'It'} {comparison} {to_text(rule.get('value'))}".strip()


def condition_words(test: dict[str, Any]) -> str:
    """When a branch is taken, or a loop goes on. Nothing if that is still to be said."""
    if test.get("is_default"):
        return "Otherwise"
    rules = [rule for _, rule in parts(test.get("where")) if isinstance(rule, dict)]
    joint = " or " if test.get("match") == "any" else " and "
    return joint.join(map(rule_words, rules)) or to_text(
        test.get("prompt") or test.get("condition")
    )
