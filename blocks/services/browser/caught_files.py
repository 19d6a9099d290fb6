"""Checks that a file which a site has handed over is what it claims to be."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from blocks.errors import BlockError
from blocks.services.browser.replies import complaint_in

SIGNATURES = {".pdf": b"%PDF", ".zip": b"PK", ".xlsx": b"PK", ".docx": b"PK", ".png": b"PNG"}
# Many sites export a table as a web page with the name of an Office file.
MAY_BE_HTML = (".html", ".htm", ".xhtml", ".xls", ".doc")
HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<!--.*?-->\s*)*<(!doctype html|html|head|body)", re.I | re.S
)
SCRIPT_ERROR = re.compile(
    rb"\s*(<br />\s*<b>(Fatal error|Parse error|Warning)</b>|Traceback \(most recent call last\))"
)
STORE_ERROR = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<Error>\s*<Code>(\w+)")
EDGE = 70_000  # Bytes. A ZIP's closing record may be followed by a comment of 64 KB.


class NotTheFileError(BlockError):
    """A web page came in place of a file, as when the session has lapsed."""


@dataclass
class Caught:
    name: str
    content: bytes | Path

    def edges(self) -> tuple[bytes, bytes]:
        if isinstance(self.content, bytes):
            return self.content[:EDGE], self.content[-EDGE:]
        with self.content.open("rb") as file:
            start = file.read(EDGE)
            file.seek(max(0, self.content.stat().st_size - EDGE))
            return start, file.read()


def check_content(caught: Caught, name: str) -> str:
    """Gives what is doubtful about a file that may be kept under that name."""
    start, end = caught.edges()
    extension, claimed = (PurePosixPath(it).suffix.lower() for it in (caught.name, name))
    if not start:
        raise BlockError(f'The site sent "{caught.name}", but it is empty.')
    if HTML.match(start) and (
        claimed not in MAY_BE_HTML or re.search(rb"type=[\"']?password", start, re.I)
    ):
        raise NotTheFileError(f'The site sent a web page in place of "{name}".')
    if claimed not in (".json", ".log", ".txt", ".xml") and (said := _error_in(start)):
        raise BlockError(f'The site sent an error in place of "{name}": "{said}"')
    if SIGNATURES.get(extension, b"") not in start[:1024]:
        raise NotTheFileError(f'"{caught.name}" is not a real {extension[1:].upper()} file.')
    if start.startswith(b"PK\x03\x04") and b"PK\x05\x06" not in end:
        raise BlockError(f'"{caught.name}" breaks off before its end.')
    if start.startswith(b"%PDF") and b" obj" in start and b"%%EOF" not in end:
        return f'"{name}" lacks the mark that ends a PDF, so it may be incomplete.'
    if SIGNATURES.get(claimed, b"") not in start[:1024]:
        return f'"{name}" is no {claimed[1:].upper()} file: the site called it "{caught.name}".'
    return ""


def _error_in(start: bytes) -> str:
    """A script saves whatever its request was answered with."""
    text = start.decode(errors="replace")
    if SCRIPT_ERROR.match(start) or STORE_ERROR.match(start):
        return " ".join(re.sub(r"<[^>]*>", " ", text[:400]).split())
    return complaint_in(text, "json", is_refusal=False)
