"""The text of a PDF and where it stands, by OCR where a page is a scan."""

import ctypes
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pypdfium2
from pypdfium2 import raw

from blocks.services.documents import ocr
from blocks.services.documents.base import Document, Options, UnreadableFileError
from blocks.services.documents.layout import Box, Page, page_of, text_of
from blocks.services.documents.page_tables import tables_on
from blocks.wording import counted

MAX_PAGES = 2000
MAX_SCANNED_PAGES = 200
STAMP_LENGTH = 40  # A scanner's stamp or a page number does not make a scan into text.
DOTS_PER_POINT = 300 / 72
MAX_DOTS = 5000
# In line heights: the gap that parts two words, and the one that does where PDFium sees a space.
WORD_GAP, GUESSED_GAP = 0.19, 0.13
FIELD_HEIGHT = 14
TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
Rectangle = tuple[float, float, float, float]
"""Left, bottom, right and top, as PDF counts them."""


@contextmanager
def opened(content: bytes, password: str | None = None) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with pypdfium2.PdfDocument(content, password=password) as pdf:
            if len(pdf) > MAX_PAGES:
                raise UnreadableFileError(f"It has more than the limit of {MAX_PAGES:,} pages.")
            pdf.init_forms()
            yield pdf
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            hint = "Give the right one in this block's password field."
            raise UnreadableFileError("It has a password.", hint) from None
        raise UnreadableFileError("It is a damaged or incomplete PDF.", "Fetch it again.") from None


def read(content: bytes, options: Options) -> Document:
    texts, pages, scans = [], [], []
    with opened(content, options.password) as pdf:
        for index, page in enumerate(pdf):
            letters = page.get_textpage()
            drawn = re.sub(r"\r\n?", "\n", letters.get_text_range()).replace("\ufffe", "").strip()
            if _is_scan(page, drawn):
                scans.append(index)
            turns = _turns(letters)
            entries = list(_form_entries(pdf, page, turns))
            pages.append(page_of([*_words(letters, turns), *entries]))
            is_filled = any(entry.text for entry in entries)
            texts.append(text_of(pages[-1]) if is_filled or _is_torn(pages[-1], drawn) else drawn)
            page.close()
        if len(scans) > MAX_SCANNED_PAGES:
            raise UnreadableFileError(f"It has more than the limit of {MAX_SCANNED_PAGES} scans.")
        for index in scans:
            ocr.require_ocr()
            scale = min(DOTS_PER_POINT, MAX_DOTS / max(pdf[index].get_size()))
            picture = pdf[index].render(scale=scale, grayscale=True).to_pil()
            pages[index] = ocr.read_picture(picture, options.ocr_language)
            texts[index] = text_of(pages[index], ocr.BETWEEN_CELLS)
    summary = counted(len(texts), "page") + (f", {len(scans)} by OCR" if scans else "")
    return Document("\n\n".join(texts), summary, pages=pages, is_scan=bool(scans))


def _is_torn(page: Page, drawn: str) -> bool:
    """Whether the order of drawing takes a table's rows apart. For prose it is the best order."""
    if len(drawn.split()) > 1.5 * sum(len(cell.words) for line in page for cell in line):
        return bool(page)  # It takes even the words apart.
    lines = "\n".join("".join(line.split()) for line in drawn.split("\n"))
    rows = (row for table in tables_on([page]) for row in table.rows)
    return any("".join("".join(row).split()) not in lines for row in rows)


def _is_scan(page: pypdfium2.PdfPage, text: str) -> bool:
    if len(text) > STAMP_LENGTH:
        return False
    width, height = page.get_size()
    pictures = page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])
    boxes = [picture.get_bounds() for picture in pictures]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > (width * height / 2 if text else 0))


def _angle(letters: pypdfium2.PdfTextPage, at: int) -> int:
    """In tens of degrees, clockwise."""
    return round(math.degrees(raw.FPDFText_GetCharAngle(letters, at)) / 10) % 36


def _turns(letters: pypdfium2.PdfTextPage) -> int:
    """By how many quarters most of the text is turned."""
    angles = Counter(_angle(letters, at) for at in range(0, letters.count_chars(), 7))
    return round(angles.most_common(1)[0][0] / 9) % 4 if angles else 0


def _upright(text: str, rectangle: Rectangle, turns: int) -> Box:
    left, bottom, right, top = rectangle
    for _ in range(turns):
        left, bottom, right, top = -top, left, -bottom, right
    return Box(text, left, right, -(top + bottom) / 2, max(top - bottom, 1))


def _words(letters: pypdfium2.PdfTextPage, turns: int) -> Iterator[Box]:
    """By where the letters stand. PDFium guesses spaces inside words, and none between cells."""
    word: Box | None = None
    place, least_gap = raw.FS_RECTF(), WORD_GAP
    for at in range(letters.count_chars()):
        sign = chr(raw.FPDFText_GetUnicode(letters, at))
        if sign.isspace() or sign == "\0":
            is_guess = raw.FPDFText_IsGenerated(letters, at)
            least_gap = min(least_gap, GUESSED_GAP) if is_guess else -math.inf
            continue
        raw.FPDFText_GetLooseCharBox(letters, at, place)
        letter = _upright(sign, (place.left, place.bottom, place.right, place.top), turns)
        is_level = word and abs(word.middle - letter.middle) < word.height / 2
        if word and is_level and -word.overlap(letter) < least_gap * word.height:
            word.text += sign
            word.left, word.right = min(word.left, letter.left), max(word.right, letter.right)
        else:
            if word:
                yield replace(word, text=_decoded(word.text))
            # A stamp across the page, or small print up its edge, belongs to no line.
            word = letter if (_angle(letters, at) - 9 * turns) % 36 in (0, 1, 2, 34, 35) else None
        least_gap = WORD_GAP
    if word:
        yield replace(word, text=_decoded(word.text))


def _decoded(word: str) -> str:
    """PDFium gives UTF-16, and a sign of its own for a hyphen at the end of a line."""
    return word.replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _form_entries(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage, turns: int) -> Iterator[Box]:
    """What is filled in. An empty field is there too, so that nothing is read in its place."""
    for index in range(raw.FPDFPage_GetAnnotCount(page) if pdf.formenv else 0):
        annotation, place = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        kind = raw.FPDFAnnot_GetFormFieldType(pdf.formenv, annotation)
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if kind > raw.FPDF_FORMFIELD_PUSHBUTTON and not is_hidden:
            raw.FPDFAnnot_GetRect(annotation, place)
            if kind in TICKED:
                text = "[x]" if raw.FPDFAnnot_IsChecked(pdf.formenv, annotation) else "[ ]"
            else:
                text = _field_value(pdf, annotation)
            low, high = sorted((place.bottom, place.top))
            low = high - FIELD_HEIGHT if high - low > 2.5 * FIELD_HEIGHT else low
            box = _upright(text, (place.left, low, place.right, high), turns)
            box.stands_alone = True
            yield box
        raw.FPDFPage_CloseAnnot(annotation)


def _field_value(pdf: pypdfium2.PdfDocument, annotation: object) -> str:
    size = raw.FPDFAnnot_GetFormFieldValue(pdf.formenv, annotation, None, 0)
    buffer = ctypes.create_string_buffer(size)
    letters = ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR))
    raw.FPDFAnnot_GetFormFieldValue(pdf.formenv, annotation, letters, size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())


def lacks_glyphs(content: bytes) -> bool:
    """Whether a PDF of Chromium's draws the box for a sign that no font has. It maps that to 0."""
    from pypdf import PdfReader

    return any("\0" in page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
