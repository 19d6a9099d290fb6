"""Opens winmail.dat, in which Outlook wraps attachments. The format is Microsoft's MS-OXTNEF."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from blocks.services.mail.message import Attachment

SIGNATURE = b"\x78\x9f\x3e\x22"
CODE_PAGE, NEW_ATTACHMENT, TITLE, DATA, PROPERTIES = 0x9007, 0x9002, 0x8010, 0x800F, 0x9005
LONG_FILENAME, CONTENT = 0x3707, 0x3701
OBJECT, TEXT, UNICODE, BINARY, SEVERAL = 0x0D, 0x1E, 0x1F, 0x102, 0x1000
SIZES = {1: 4, 2: 4, 3: 4, 4: 4, 5: 8, 6: 8, 7: 8, 0x0A: 4, 0x0B: 4, 0x14: 8, 0x40: 8, 0x48: 16}
FIRST_NAMED = 0x8000


@dataclass
class _Part:
    name: str = "attachment"
    content: bytes | None = None


class _Reader(io.BytesIO):
    def take(self, count: int) -> bytes:
        if len(taken := self.read(count)) < count:
            raise ValueError("It is cut short.")
        return taken

    def numbers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def padded(self) -> bytes:
        (length,) = self.numbers("<I")
        return self.take(length + -length % 4)[:length]


def attachments_in(content: bytes) -> list[Attachment] | None:
    """None for any other file, and for a damaged one, which is then passed on as it is."""
    if not content.startswith(SIGNATURE):
        return None
    try:
        parts = _parts(content)
    except (ValueError, LookupError):
        return None
    files = [(part.name, part.content) for part in parts if part.content is not None]
    # An attached appointment or email is no file, and would be lost without its wrapping.
    return files if len(files) == len(parts) else [*files, ("winmail.dat", content)]


def _parts(content: bytes) -> list[_Part]:
    parts: list[_Part] = []
    encoding = "cp1252"
    for attribute, value in _attributes(content):
        if attribute == CODE_PAGE:
            encoding = f"cp{int.from_bytes(value[:4], 'little') or 1252}"
        elif attribute == NEW_ATTACHMENT:
            parts.append(_Part())
        elif attribute == TITLE:
            parts[-1].name = _text(value, encoding) or parts[-1].name
        elif attribute == DATA:
            parts[-1].content = value
        elif attribute == PROPERTIES:
            for number, kind, data in _properties(value):
                if number == LONG_FILENAME:
                    name = _text(data, "utf-16-le" if kind == UNICODE else encoding)
                    parts[-1].name = name or parts[-1].name
                elif number == CONTENT:
                    parts[-1].content = data if kind == BINARY else None
    return parts


def _attributes(content: bytes) -> Iterator[tuple[int, bytes]]:
    reader = _Reader(content)
    reader.take(6)
    while len(content) - reader.tell() > 2:  # Some senders add a line break.
        _level, attribute, _kind, length = reader.numbers("<BHHI")
        value, (checksum,) = reader.take(length), reader.numbers("<H")
        if attribute == DATA and sum(value) % 0x10000 != checksum:
            raise ValueError("An attachment is damaged.")
        yield attribute, value


def _properties(block: bytes) -> Iterator[tuple[int, int, bytes]]:
    reader = _Reader(block)
    for _ in range(*reader.numbers("<I")):
        kind, number = reader.numbers("<HH")
        if number >= FIRST_NAMED:
            (has_name,) = reader.numbers("<16xI")
            _name = reader.padded() if has_name else reader.take(4)
        single = kind & ~SEVERAL
        varies = single in (OBJECT, TEXT, UNICODE, BINARY)
        (count,) = reader.numbers("<I") if varies or kind & SEVERAL else (1,)
        for _ in range(count):
            yield number, single, reader.padded() if varies else reader.take(SIZES[single])


def _text(data: bytes, encoding: str) -> str:
    return data.decode(encoding, errors="replace").rstrip("\0")
