"""XML as data, and the spreadsheets that are really XML or a web page."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from lxml import etree

from blocks.errors import did_you_mean
from blocks.services.documents import tables
from blocks.services.documents.base import Document, Options, UnreadableFileError
from blocks.wording import counted

EXCEL = "{urn:schemas-microsoft-com:office:spreadsheet}"
MAX_SPAN = 1000


def parsed(content: bytes) -> etree._Element:
    """No entity is fetched, from the disk or the network."""
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(content.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableFileError(f"It is not valid XML: {error.msg}.") from None


def local_name(name: Any) -> str:
    return str(name).rpartition("}")[2]


def read_xml(content: bytes, options: Options) -> Document:
    root = parsed(content)
    if root.tag == f"{EXCEL}Workbook":
        return _rows(_excel_lines(root, options.sheet), options)
    return Document({local_name(root.tag): _data(root, _repeated(root))}, "XML")


def _repeated(root: etree._Element) -> set[tuple[Any, Any]]:
    """The parents and children that are a list anywhere, so that they are one everywhere."""
    repeated = set()
    for parent in root.iter():
        seen = set()
        for child in parent:
            if child.tag in seen:
                repeated.add((parent.tag, child.tag))
            seen.add(child.tag)
    return repeated


def _data(element: etree._Element, repeated: set[tuple[Any, Any]]) -> Any:
    data: dict[str, Any] = {f"@{local_name(name)}": value for name, value in element.items()}
    for child in element:
        name, value = local_name(child.tag), _data(child, repeated)
        if name in data and not isinstance(data[name], list):  # From another namespace.
            data[name] = [data[name]]
        if (element.tag, child.tag) in repeated or name in data:
            data.setdefault(name, []).append(value)
        else:
            data[name] = value
    text = "".join([element.text or "", *(child.tail or "" for child in element)]).strip()
    if not data:
        return text
    return data | {"#text": text} if text else data


def _excel_lines(root: etree._Element, wanted: str | None) -> list[tables.Line]:
    sheets = {sheet.get(f"{EXCEL}Name", ""): sheet for sheet in root.iter(f"{EXCEL}Worksheet")}
    known = {str(number): sheet for number, sheet in enumerate(sheets.values(), 1)}
    known |= {name.casefold(): sheet for name, sheet in sheets.items()}
    sheet = known.get((wanted or "1").strip().casefold())
    if sheet is None:
        raise UnreadableFileError(f'It has no sheet "{wanted or 1}".', did_you_mean(wanted, sheets))
    lines, number = [], 0
    for row in sheet.iter(f"{EXCEL}Row"):
        number = int(row.get(f"{EXCEL}Index", number + 1))
        cells: list[Any] = []
        for cell in row.iterchildren(f"{EXCEL}Cell"):
            cells += [""] * (_span(cell.get(f"{EXCEL}Index")) - 1 - len(cells))
            value = cell.find(f"{EXCEL}Data")
            text = "" if value is None else "".join(value.itertext()).strip()
            cells.append(text.removesuffix("T00:00:00.000"))
            cells += [""] * _span(cell.get(f"{EXCEL}MergeAcross"), 0)
        lines.append((number, cells))
    return lines


def read_exported_page(text: str, options: Options) -> Document | None:
    """The largest table of a page that a site sends as a spreadsheet. None if it is no export."""
    page = BeautifulSoup(text, "lxml")
    innermost = [table for table in page.find_all("table") if not table.find("table")]
    if not innermost or page.find("input", type=re.compile("password", re.IGNORECASE)):
        return None
    largest = max(innermost, key=lambda table: len(table.find_all(["td", "th"])))
    document = _rows(_html_lines(largest), options)
    if len(innermost) > 1:
        document.notes.append(f"Only the largest of its {len(innermost)} tables was read.")
    return document


def _html_lines(table: Tag) -> list[tables.Line]:
    rows = table.find_all("tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for at, row in enumerate(rows):
        column = 0
        for cell in row.find_all(["td", "th"]):
            while column in grid[at]:
                column += 1
            for line_break in cell.find_all("br"):
                line_break.replace_with(" ")
            width = _span(cell.get("colspan"))
            for covered in grid[at : at + _span(cell.get("rowspan"))]:
                covered |= dict.fromkeys(range(column, column + width), "")
                covered[column] = " ".join(cell.get_text().split())
    return [
        (number, [cells.get(at, "") for at in range(max(cells, default=-1) + 1)])
        for number, cells in enumerate(grid, 1)
    ]


def _span(written: object, least: int = 1) -> int:
    return min(max(int(str(written)), least), MAX_SPAN) if str(written).isdecimal() else least


def _rows(lines: list[tables.Line], options: Options) -> Document:
    if options.as_text:
        return Document("\n".join("\t".join(cells) for _, cells in lines), "Text")
    rows, notes = tables.records(lines, options, "")
    return Document(rows, counted(len(rows), "row"), notes=notes)
