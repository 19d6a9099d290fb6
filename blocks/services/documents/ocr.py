"""Text from pictures, by the Tesseract program."""

import csv
import io
import os
import re
import shutil
import subprocess
from importlib.util import find_spec
from itertools import groupby
from statistics import median
from typing import TYPE_CHECKING

from blocks.services.documents.base import Document, UnreadableFileError
from blocks.services.documents.layout import Box, Page, page_of, text_of

if TYPE_CHECKING:
    from PIL.Image import Image

SECONDS_PER_PAGE = 180
MAX_FRAMES = 200
BETWEEN_CELLS = "   "
HOW_TO_INSTALL = "Install the Tesseract program (tesseract-ocr) and Blockwright's ocr extra."


def is_installed() -> bool:
    return bool(shutil.which("tesseract") and find_spec("PIL"))


def require_ocr() -> None:
    if not is_installed():
        message = "It is a scan or a picture, and this machine cannot read those yet."
        raise UnreadableFileError(message, HOW_TO_INSTALL)


def read_image(content: bytes, language: str) -> Document:
    require_ocr()
    from PIL import Image, ImageOps, ImageSequence

    pages = []
    try:
        with Image.open(io.BytesIO(content)) as image:
            frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
            for number, frame in enumerate(frames):
                if number == MAX_FRAMES:
                    raise UnreadableFileError(f"It has more than the limit of {MAX_FRAMES} pages.")
                upright = ImageOps.exif_transpose(frame).convert("RGBA")
                paper = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
                pages.append(read_picture(paper.convert("L"), language))
    except (OSError, Image.DecompressionBombError) as error:
        raise UnreadableFileError(f"The picture cannot be opened: {error}") from None
    text = "\n\n".join(text_of(page, BETWEEN_CELLS) for page in pages)
    return Document(text, "Text from an image", pages=pages, is_scan=True)


def read_picture(picture: "Image", language: str) -> Page:
    if not re.fullmatch(r"\w+(\+\w+)*", language):
        raise UnreadableFileError(f'"{language}" is not an OCR language like eng or deu+fra.')
    orientation = _tesseract(picture, "--psm", "0").stdout.decode()
    turn = re.search(r"Rotate: (\d+)\s+Orientation confidence: ([\d.]+)", orientation)
    if turn and float(turn[2]) > 1:
        picture = picture.rotate(-int(turn[1]), expand=True)
    # One block of text keeps each caption on the line of its value.
    done = _tesseract(picture, "-l", language, "--psm", "6", "tsv")
    if b"Failed loading language" in done.stderr:
        hint = "Install it, as with the package tesseract-ocr-deu for German."
        raise UnreadableFileError(f'Tesseract does not have the language "{language}".', hint)
    if done.returncode:
        raise UnreadableFileError(f"OCR failed: {done.stderr.decode(errors='replace')[-200:]}")
    return page_of(_words(done.stdout.decode()))


def _words(table: str) -> list[Box]:
    rows = csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE)
    read = (row for row in rows if (row["text"] or "").strip(" |_"))  # Ruled lines are no words.
    words = []
    for _, group in groupby(read, lambda row: (row["block_num"], row["par_num"], row["line_num"])):
        line = list(group)
        # Tesseract follows a line that slopes, so all of its words get one height on the page.
        middle = median(int(row["top"]) + int(row["height"]) / 2 for row in line)
        height = 1.5 * median(int(row["height"]) for row in line)
        for row in line:
            left, right = int(row["left"]), int(row["left"]) + int(row["width"])
            words.append(Box(row["text"].strip(), left, right, middle, height, float(row["conf"])))
    return words


def _tesseract(picture: "Image", *arguments: str) -> subprocess.CompletedProcess[bytes]:
    encoded = io.BytesIO()
    picture.save(encoded, "PPM")
    try:
        return subprocess.run(
            [shutil.which("tesseract") or "tesseract", "stdin", "stdout", *arguments],
            input=encoded.getvalue(),
            capture_output=True,
            timeout=SECONDS_PER_PAGE,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # More threads are slower on a busy worker.
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise UnreadableFileError(f"OCR took over {SECONDS_PER_PAGE} s for one page.") from None
