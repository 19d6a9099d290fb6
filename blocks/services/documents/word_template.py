"""Fills the {{ marks }} of a Word template, and keeps its formatting."""

import io
import re
import zipfile
from copy import deepcopy
from typing import Any

from lxml import etree

from blocks.errors import BlockError
from blocks.language.evaluation import evaluate
from blocks.language.scope import Flow, Scope
from blocks.services.documents import archives, markup
from blocks.services.documents.base import RefusedValueError, UnreadableFileError
from blocks.services.documents.prose import xml_text

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
PARTS_WITH_TEXT = re.compile(r"word/(document\d*|header\d*|footer\d*|footnotes|endnotes)\.xml")
MARK = re.compile(r"\{\{(.*?)\}\}")
STRAIGHTENED = str.maketrans("\u2018\u2019\u201a\u201c\u201d\u201e\u00a0", "'''\"\"\" ")
Element = etree._Element


def fill(content: bytes, _filename: str, values: dict[str, Any]) -> bytes:
    not_word = UnreadableFileError("It is not a Word file.", "Save the template as .docx.")
    if not content.startswith(b"PK"):
        raise not_word
    filled, marks = io.BytesIO(), 0
    with (
        archives.damage_explained(),
        zipfile.ZipFile(io.BytesIO(content)) as template,
        zipfile.ZipFile(filled, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        archives.require_small(template)
        if not any(map(PARTS_WITH_TEXT.fullmatch, template.namelist())):
            raise not_word
        for name in template.namelist():
            data = template.read(name)
            if name == "[Content_Types].xml":  # A .dotx becomes a document.
                data = data.replace(b"ml.template.main", b"ml.document.main")
            elif PARTS_WITH_TEXT.fullmatch(name):
                root = markup.parsed(data)
                marks += len(MARK.findall(_text_in(root)))
                _fill_inside(root, values)
                data = etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)
            copy.writestr(name, data)
    if not marks:
        raise RefusedValueError("It has nothing to fill. Write marks like {{ name }} in it.")
    return filled.getvalue()


def _text_in(element: Element) -> str:
    return "".join(piece.text or "" for piece in element.iter(f"{W}t"))


def _fill_inside(element: Element, values: dict[str, Any]) -> None:
    for child in list(element):
        listed = _list_named_in(child, values) if child.tag == f"{W}tr" else None
        if listed is None:
            if child.tag == f"{W}p":
                _fill_paragraph(child, values)
            _fill_inside(child, values)
            continue
        for item in values[listed]:
            child.addprevious(row := deepcopy(child))
            _fill_inside(row, values | {listed: item})
        element.remove(child)


def _list_named_in(row: Element, values: dict[str, Any]) -> str | None:
    """A table's row with {{ lines.amount }} comes once for each of `lines`."""
    if row.find(f".//{W}tr") is not None:
        return None
    names = (name for mark in MARK.findall(_text_in(row)) for name in re.findall(r"(\w+)\.", mark))
    return next((name for name in names if isinstance(values.get(name), list)), None)


def _fill_paragraph(paragraph: Element, values: dict[str, Any]) -> None:
    """Word cuts text into pieces at will, also in the middle of a mark."""
    pieces = [it for it in paragraph.iter(f"{W}t") if next(it.iterancestors(f"{W}p")) is paragraph]
    texts = [piece.text or "" for piece in pieces]
    whole = "".join(texts)
    if re.search(r"\{[{%]", MARK.sub("", whole)):
        raise RefusedValueError(f'"{whole[:80]}" has a mark that is not like {{{{ name }}}}.')
    if not MARK.search(whole):
        return
    signs = list(whole)
    for mark in MARK.finditer(whole):
        signs[mark.start() : mark.end()] = [_value(mark[1], values)] + [""] * (len(mark[0]) - 1)
    start = 0
    for piece, text in zip(pieces, texts, strict=True):
        _write(piece, "".join(signs[start : start + len(text)]))
        start += len(text)


def _write(piece: Element, text: str) -> None:
    for number, line in enumerate(text.splitlines() or [""]):
        if number:
            piece.addnext(line_break := piece.makeelement(f"{W}br"))
            line_break.addnext(piece := piece.makeelement(f"{W}t"))
        piece.text = line
        piece.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _value(mark: str, values: dict[str, Any]) -> str:
    """A template sees only the values that it is given, and no other data of the run."""
    name = mark.translate(STRAIGHTENED).strip()
    owner, _, field = name.partition(".")
    if name in values:
        return xml_text(values[name])
    if isinstance(values.get(owner), dict) and field in values[owner]:
        return xml_text(values[owner][field])
    scope = Scope(Flow(frozenset(), values, lambda _: None), None, names=values)
    try:
        return xml_text(evaluate(f"{{{{ {name} }}}}", scope))
    except BlockError as error:
        raise RefusedValueError(str(error)) from None
