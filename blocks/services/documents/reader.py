"""Tells from a file's content what it is, and has it read."""

import io
import json
import re
import zipfile
from unicodedata import normalize

from bs4 import UnicodeDammit

from blocks.services.documents import archives, delimited, markup
from blocks.services.documents.base import Document, Options, UnreadableFileError
from blocks.services.documents.layout import page_of_text
from blocks.wording import counted

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}", re.S)
WEB_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b", re.IGNORECASE)
FRAGMENT = re.compile(r"\s*<(table|meta|style|div|!--)", re.IGNORECASE)
EXCEL_XML = "urn:schemas-microsoft-com:office:spreadsheet"
NAMES = {"excel": "an Excel file", "pdf": "a PDF", "image": "an image", "docx": "a Word file"}
NAMES |= {"zip": "a ZIP file", "json": "JSON"}
ENDINGS = {"xlsx": "excel", "ods": "excel", "pdf": "pdf", "docx": "docx", "zip": "zip"}
ENDINGS |= {"json": "json", "png": "image", "jpg": "image", "jpeg": "image"}


def read(content: bytes, filename: str, options: Options) -> Document:
    document = _read(content, filename, options)
    if not options.as_text:
        document.pages = []
    elif not document.pages and isinstance(document.content, str):
        document.pages = [page_of_text(document.content)]
    return document


def _read(content: bytes, filename: str, options: Options) -> Document:
    if not content.strip():
        raise UnreadableFileError("It is empty.")
    kind = _binary_kind(content)
    if kind == "pdf":
        from blocks.services.documents import pdf

        return pdf.read(content, options)
    if kind == "excel":
        from blocks.services.documents import sheets

        return sheets.read(content, options)
    if kind == "image":
        from blocks.services.documents import ocr

        return ocr.read_image(content, options.ocr_language)
    if kind == "docx":
        from blocks.services.documents import word

        return word.read(content)
    if kind == "zip":
        return archives.read(content, options)
    return _read_text(content, filename.rpartition(".")[2].lower(), options)


def _binary_kind(content: bytes) -> str | None:
    if re.search(rb"%PDF-\d\.\d\s*[\r\n%]", content[:1024]):
        return "pdf"
    if IMAGE.match(content):
        return "image"
    if content.startswith(OLD_OFFICE):
        return "excel"
    if not content.startswith(ZIP):
        return None
    with archives.damage_explained(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        archives.require_small(archive)
        names = set(map(archives.part_name, archive.namelist()))
        is_ods = "mimetype" in names and b"spreadsheet" in archive.read("mimetype")
    if is_ods or names & {"xl/workbook.xml", "xl/workbook.bin"}:
        return "excel"
    return "docx" if "word/document.xml" in names else "zip"


def decoded(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    given = [encoding] if encoding else []
    found = UnicodeDammit(content, given, user_encodings=["utf-8", "windows-1252"])
    text, name = found.unicode_markup, found.original_encoding or ""
    if text is None or "\0" in text or (encoding and name.lower() != encoding.lower()):
        expected = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise UnreadableFileError(
            f"It is not text in {expected}, nor another kind of file that can be read.",
            "CSV, Excel, JSON, PDF, Word, images and ZIP can be. For other text, set encoding.",
        )
    return text.lstrip("\ufeff"), name.upper().replace("WINDOWS", "Windows")


def _read_text(content: bytes, ending: str, options: Options) -> Document:
    text, encoding = decoded(content, options.encoding)
    text = normalize("NFC", text)  # As macOS writes it, ü would not equal a typed ü.
    if text.startswith("```") and ending != "md":  # Copied from a chat.
        text = text.strip().removesuffix("```").partition("\n")[2]
    expected = ENDINGS.get(ending) if options.file_type == "auto_detect" else options.file_type
    is_export = ending in ("xls", "xlsx") or expected == "excel"
    is_html = WEB_PAGE.match(text) or FRAGMENT.match(text)
    if is_export and is_html and (export := markup.read_exported_page(text, options)):
        return export
    if expected == "xml" or (EXCEL_XML in text[:2000] and not is_html and expected != "text"):
        return markup.read_xml(content, options)
    if WEB_PAGE.match(text) and expected != "text" and ending not in ("html", "htm"):
        raise UnreadableFileError(
            "It is a web page, such as a sign-in or error page.",
            "Check the block that fetched it. To read it anyway, set file_type to text.",
        )
    is_json = expected == "json" or (not expected and re.match(r"\s*(\{|\[\s*[\[\]{\"\d])", text))
    if is_json and not options.as_text:
        return _read_json(text)
    if expected in NAMES and expected not in ("json", "excel"):
        raise UnreadableFileError(f"It is text, and not {NAMES[expected]}.")
    is_prose = ending in ("txt", "md", "log", "xml", "html", "htm") and not delimited.is_table(text)
    if options.as_text or expected == "text" or (is_prose and not expected):
        return Document(
            "\n".join(map(str.rstrip, text.rstrip().splitlines())), f"Text ({encoding})"
        )
    return delimited.read(text, encoding, options)


def _read_json(text: str) -> Document:
    """One value, or several one after another, as in JSON Lines."""
    decoder, values = json.JSONDecoder(parse_constant=lambda _: None), []
    start, position = re.compile(r"[^\s\x1a]"), 0
    try:
        while found := start.search(text, position):
            value, position = decoder.raw_decode(text, found.start())
            values.append(value)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UnreadableFileError(f"It is not valid JSON: {error.msg} ({where}).") from None
    except (RecursionError, ValueError):
        raise UnreadableFileError("Its JSON is nested too deeply, or has a huge number.") from None
    value = values[0] if len(values) == 1 else values
    return Document(value, counted(len(value), "item") if isinstance(value, list) else "JSON")
