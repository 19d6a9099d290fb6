"""The text of a PDF, by OCR where a page is a scan."""

import re
from collections.abc import Iterator

import pypdfium2

from blocks.services.documents.base import Document, Options, UnreadableFileError
from blocks.wording import counted

MAX_PAGES = 2000
MAX_SCANNED_PAGES = 200
STAMP_LENGTH = 40  # A scanner's stamp or a page number does not make a scan into text.
DOTS_PER_POINT = 300 / 72
MAX_DOTS = 5000
POINTS_PER_COLUMN = 4

Word = tuple[str, float, float, float, float]
"""Its text, left, right, middle and height."""


def read(content: bytes, options: Options) -> Document:
    try:
        with pypdfium2.PdfDocument(content, password=options.password) as pdf:
            return _read(pdf, options)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            hint = "Give the right one in this block's password field."
            raise UnreadableFileError("It has a password.", hint) from None
        raise UnreadableFileError("It is a damaged or incomplete PDF.", "Fetch it again.") from None


def _read(pdf: pypdfium2.PdfDocument, options: Options) -> Document:
    if len(pdf) > MAX_PAGES:
        raise UnreadableFileError(f"It has more than the limit of {MAX_PAGES:,} pages.")
    texts, scans = [], []
    for index, page in enumerate(pdf):
        letters = page.get_textpage()
        text = re.sub(r"\r\n?", "\n", letters.get_text_range()).replace("\ufffe", "").strip()
        if _is_scan(page, text):
            scans.append(index)
        elif options.as_text and not page.get_rotation():
            text = _laid_out(list(_words(letters)))
        texts.append(text)
        page.close()
    if len(scans) > MAX_SCANNED_PAGES:
        raise UnreadableFileError(f"It has more than the limit of {MAX_SCANNED_PAGES} scans.")
    for index in scans:
        from blocks.services.documents import ocr

        ocr.require_ocr()
        page = pdf[index]
        scale = min(DOTS_PER_POINT, MAX_DOTS / max(page.get_size()))
        picture = page.render(scale=scale, grayscale=True).to_pil()
        texts[index] = ocr.read_picture(picture, options.ocr_language)
    summary = counted(len(texts), "page") + f", {len(scans)} by OCR" * bool(scans)
    return Document("\n\n".join(texts), summary)


def _is_scan(page: pypdfium2.PdfPage, text: str) -> bool:
    if len(text) > STAMP_LENGTH:
        return False
    width, height = page.get_size()
    pictures = page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    boxes = [picture.get_bounds() for picture in pictures]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > (width * height / 2 if text else 0))


def _words(letters: pypdfium2.PdfTextPage) -> Iterator[Word]:
    codes = (pypdfium2.raw.FPDFText_GetUnicode(letters, at) for at in range(letters.count_chars()))
    for word in re.finditer(r"[^\s\0]+", "".join(map(chr, codes))):
        left, bottom, _, top = letters.get_charbox(word.start(), loose=True)
        right = letters.get_charbox(word.end() - 1, loose=True)[2]
        yield word[0].replace("\x02", "-"), left, right, (top + bottom) / 2, top - bottom


def _laid_out(words: list[Word]) -> str:
    """Lines as a reader sees them, whatever order the file draws them in."""
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: -word[3]):
        if lines and lines[-1][0][3] - word[3] < max(word[4], lines[-1][0][4]) / 2:
            lines[-1].append(word)
        else:
            lines.append([word])
    return "\n".join(map(_line, lines))


def _line(words: list[Word]) -> str:
    line, end = "", -1e9
    for text, left, right, _, height in sorted(words, key=lambda word: word[1]):
        if left - end > height:
            line = f"{line}   ".ljust(min(int(left / POINTS_PER_COLUMN), 1000)) + text
        else:
            line += f" {text}"
        end = right
    return line
