"""Text and rows as a web page, a Word file or XML. Nothing in them becomes markup."""

import html
import io
import re
from typing import Any
from unicodedata import bidirectional

from blocks.language.values import to_text
from blocks.services.documents.writer import Grid, grid_of

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
STYLE = """body { font: 11pt/1.4 sans-serif; overflow-wrap: anywhere }
p, td, th { margin: 0; min-height: 1.4em; white-space: pre-wrap }
table { border-collapse: collapse; font-size: 9pt }
td, th { border: 1px solid #999; padding: 2pt 5pt; text-align: start; vertical-align: top }
tr { break-inside: avoid }"""


def xml_text(value: Any) -> str:
    return NOT_IN_XML.sub(" ", to_text(value))


def _as_table(content: Any) -> Grid | None:
    is_rows = isinstance(content, list) and any(isinstance(row, dict) for row in content)
    return grid_of(content, [])[0] if is_rows or isinstance(content, dict) else None


def _paragraphs(content: Any) -> list[str]:
    parts = content if isinstance(content, list) else [content]
    return [line for part in parts for line in xml_text(part).splitlines() or [""]]


def as_html(content: Any) -> str:
    def tags(name: str, values: list[Any]) -> str:
        return "".join(f'<{name} dir="auto">{html.escape(xml_text(it))}</{name}>' for it in values)

    if grid := _as_table(content):
        rows = "\n".join(f"<tr>{tags('td', line)}</tr>" for line in grid[1:])
        body = f"<table><thead><tr>{tags('th', grid[0])}</tr></thead>\n{rows}</table>"
    else:
        body = tags("p", _paragraphs(content))
    return f'<!doctype html>\n<meta charset="utf-8">\n<style>{STYLE}</style>\n{body}\n'


def as_docx(content: Any) -> bytes:
    import docx
    from docx.oxml import OxmlElement

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    if grid := _as_table(content):
        table = document.add_table(0, len(grid[0]), "Table Grid")
        for line in grid:
            for cell, value in zip(table.add_row().cells, line, strict=True):
                cell.paragraphs[0].add_run(xml_text(value)).bold = line is grid[0]
    else:
        for text in _paragraphs(content):
            paragraph = document.add_paragraph()
            run = paragraph.add_run(text)
            if _runs_leftward(text):
                properties: Any = paragraph._p.get_or_add_pPr()
                properties.append(OxmlElement("w:bidi"))
                run.font.rtl = True
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _runs_leftward(text: str) -> bool:
    directions = (way for way in map(bidirectional, text) if way in ("L", "R", "AL"))
    return next(directions, "L") != "L"


def as_xml(content: Any) -> bytes:
    """The reverse of reading XML. An object with one field names the root."""
    from lxml import etree

    if isinstance(content, list):
        name, content = "rows", {"row": content}
    elif isinstance(content, dict) and [type(it) for it in content.values()] == [dict]:
        ((name, content),) = content.items()
    else:
        name = "data"
    root = etree.Element(_xml_name(name))
    _fill(root, content)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _fill(element: Any, value: Any) -> None:
    if not isinstance(value, dict | list):
        element.text = xml_text(value)
        return
    for name, part in value.items() if isinstance(value, dict) else [("item", value)]:
        if name == "#text":
            element.text = xml_text(part)
        elif name.startswith("@"):
            element.set(_xml_name(name[1:]), xml_text(part))
        else:
            for item in part if isinstance(part, list) else [part]:
                element.append(child := element.makeelement(_xml_name(name)))
                _fill(child, item)


def _xml_name(name: str) -> str:
    name = re.sub(r"[^\w.-]|[ªºµ²³¹¼-¾]", "_", name)
    return name if re.match(r"[^\W\d]", name) else f"_{name}"
