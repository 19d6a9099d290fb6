"""ZIP files."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from blocks.services.documents.base import MAX_UNPACKED, MB, Document, Options, UnreadableFileError
from blocks.wording import counted

MAX_MEMBERS = 1000
AES = 99  # WinZip's mark, in the place of a compression method.
OFFICE_PARTS = ("xl/workbook.xml", "xl/styles.xml", "xl/_rels/workbook.xml.rels")
LITTER = ("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini")


@contextmanager
def damage_explained() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError):
        raise UnreadableFileError("It is damaged or incomplete.", "Fetch it again.") from None
    except NotImplementedError:
        hint = "Pack it again as an ordinary ZIP file."
        raise UnreadableFileError("Its compression or encryption cannot be read.", hint) from None
    except RuntimeError:
        hint = "Give the right one in this block's password field."
        raise UnreadableFileError("It has a password.", hint) from None


def require_small(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise UnreadableFileError(f"It unpacks to more than the limit of {MAX_UNPACKED // MB} MB.")


def part_name(written: str) -> str:
    """A member of an Office file under its usual name. Excel ignores case and the kind of slash."""
    name = written.replace("\\", "/").lstrip("/")
    return name.lower() if name.lower() in OFFICE_PARTS else name


def read(content: bytes, options: Options) -> Document:
    password = options.password.encode() if options.password else None
    files = []
    with damage_explained(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [m for m in archive.infolist() if not m.is_dir() and not _is_litter(m.filename)]
        if len(members) > MAX_MEMBERS:
            raise UnreadableFileError(f"It holds more than the limit of {MAX_MEMBERS:,} files.")
        if any(member.compress_type == AES for member in members):
            hint = "Pack it again with ZipCrypto, or with no password."
            raise UnreadableFileError("Its AES encryption cannot be read.", hint)
        for member in members:
            with archive.open(member, pwd=password) as packed:
                # No more than it claims to hold, which is what was checked.
                files.append((member.filename.replace("\\", "/"), packed.read(member.file_size)))
    return Document(files, counted(len(files), "file"), is_archive=True)


def _is_litter(path: str) -> bool:
    return any(part in LITTER for part in path.split("/"))
