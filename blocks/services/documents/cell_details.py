"""What Calamine does not tell of a sheet's cells: their errors, and the decimals that they show.

It gives #DIV/0! as an empty cell, which a sum would pass over without a word.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

Details = dict[tuple[int, int], str | int]
"""By row and column, from 0: an error's text, or a count of decimal places."""

# Excel's numbered formats that show two places, of which a file holds only the number.
TWO_PLACES = {"2", "4", "7", "8", "39", "40", "43", "44"}
LITERALS = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
ODS_ERROR = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")


def details_of(content: bytes, sheet: str) -> Details:
    if not content.startswith(b"PK"):
        return dict(_in_xls(content, sheet))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        if "content.xml" in names:
            return dict(_in_ods(archive.read("content.xml"), sheet))
        return dict(_in_xlsx(archive, sheet)) if "xl/workbook.xml" in names else {}


@lru_cache
def places_in(number_format: str) -> int:
    """How many decimals a format like `#,##0.00 "kr."` always shows."""
    positive = LITERALS.sub("", number_format).partition(";")[0]
    zeros = re.search(r"\.(0+)", positive)
    return len(zeros[1]) if zeros and not re.search(r"[%eEsS]", positive) else 0


def _parsed(xml: bytes) -> etree._Element:
    root = etree.fromstring(xml, etree.XMLParser(recover=True, huge_tree=True))
    return etree.Element("empty") if root is None else root


def _in_xlsx(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[tuple[int, int], str | int]]:
    places = _places_by_style(archive)
    xml = archive.read(sheet_part(archive, sheet))
    if not places and b'"e"' not in xml and b"'e'" not in xml:
        return
    row = -1
    for _, line in etree.iterparse(io.BytesIO(xml), tag="{*}row", recover=True):
        row, column = int(line.get("r") or row + 2) - 1, -1
        for cell in line.iterchildren("{*}c"):
            address = cell.get("r")
            column = column_number(address.rstrip("0123456789")) if address else column + 1
            if cell.get("t") == "e":
                yield (row, column), cell.findtext("{*}v") or "#N/A"
            elif shown := places.get(cell.get("s", "0")):
                yield (row, column), shown
        line.clear()


@lru_cache(maxsize=20_000)
def column_number(letters: str) -> int:
    """A is 0."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def sheet_part(archive: zipfile.ZipFile, sheet: str) -> str:
    """The name of the archive's member that holds a sheet."""
    listed = _parsed(archive.read("xl/workbook.xml")).iter("{*}sheet")
    entry = next(entry for entry in listed if entry.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith(("}id", ":id")))
    links = _parsed(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.get("Target", "") for entry in links if entry.get("Id") == link)
    path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    return next((name for name in archive.namelist() if name.lower() == path.lower()), target)


def _places_by_style(archive: zipfile.ZipFile) -> dict[str, int]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _parsed(archive.read("xl/styles.xml"))
    by_format: dict[str | None, int] = dict.fromkeys(TWO_PLACES, 2)
    for entry in styles.iterfind("{*}numFmts/{*}numFmt"):
        by_format[entry.get("numFmtId")] = places_in(entry.get("formatCode", ""))
    formats = [style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {
        str(at): by_format[number] for at, number in enumerate(formats) if by_format.get(number)
    }


def _in_xls(content: bytes, name: str) -> Iterator[tuple[tuple[int, int], str | int]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=content,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    for row, cells in enumerate(book.sheet_by_name(name).get_rows()):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_ERROR:
                yield (row, column), xlrd.error_text_from_code.get(cell.value, "#N/A")
            elif cell.ctype == xlrd.XL_CELL_NUMBER:
                shown = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
                yield (row, column), places_in(shown or "")


def _in_ods(xml: bytes, name: str) -> Iterator[tuple[tuple[int, int], str | int]]:
    for table in _parsed(xml).iter(f"{ODS_TABLE}table"):
        if table.get(f"{ODS_TABLE}name") != name:
            continue
        row = 0
        for line in table.iter(f"{ODS_TABLE}table-row"):
            repeats = int(line.get(f"{ODS_TABLE}number-rows-repeated", 1))
            for column, detail in _in_ods_row(line):
                yield from (((row + step, column), detail) for step in range(repeats))
            row += repeats


def _in_ods_row(line: etree._Element) -> Iterator[tuple[int, str | int]]:
    column = 0
    for cell in line:
        repeats = int(cell.get(f"{ODS_TABLE}number-columns-repeated", 1))
        shown = "".join(text for part in cell.iterchildren("{*}p") for text in part.itertext())
        detail: str | int = 0
        if cell.get(f"{ODS_TABLE}formula") and ODS_ERROR.fullmatch(shown):
            detail = shown
        elif cell.get(f"{ODS_OFFICE}value-type") in ("float", "currency"):
            whole = cell.get(f"{ODS_OFFICE}value", "").lstrip("-").partition(".")[0]
            detail = len(re.sub(r"\D", "", shown)) - len(whole) if "E+" not in shown else 0
            detail = detail if re.search(rf"[.,]\d{{{detail}}}\D*$", shown) else 0
        if detail:
            yield from ((column + step, detail) for step in range(repeats))
        column += repeats
