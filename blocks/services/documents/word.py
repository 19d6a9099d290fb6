"""The text of a Word file."""

import io
from collections.abc import Iterable, Iterator

import docx
from docx.section import _Footer, _Header
from docx.table import Table
from docx.text.paragraph import Paragraph

from blocks.services.documents.base import Document, UnreadableFileError
from blocks.wording import counted


def read(content: bytes) -> Document:
    try:
        document = docx.Document(io.BytesIO(content))
    except (KeyError, ValueError, SyntaxError):
        raise UnreadableFileError("It is a damaged Word file.", "Save it again.") from None
    tops = [part for s in document.sections for part in (s.first_page_header, s.header)]
    bottoms = [part for s in document.sections for part in (s.first_page_footer, s.footer)]
    lines = [*_margin(tops), *_lines(document.iter_inner_content()), *_margin(bottoms)]
    text = "\n".join(lines).strip()
    return Document(text, counted(len(text.split()), "word"))


def _margin(parts: Iterable[_Header | _Footer]) -> Iterator[str]:
    for part in parts:
        if not part.is_linked_to_previous:
            yield from _lines(part.iter_inner_content())


def _lines(parts: Iterable[Paragraph | Table]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, Paragraph):
            # Unlike `part.text`, this includes tracked insertions and filled-in form controls.
            runs = part._p.xpath(".//w:r[not(ancestor::w:txbxContent or ancestor::w:moveFrom)]")
            yield "".join(run.text for run in runs)
            continue
        for row in part.rows:
            cells = {cell._tc: cell for cell in row.cells}.values()  # A merged cell comes twice.
            yield "\t".join(" ".join(_lines(cell.iter_inner_content())) for cell in cells)
