"""Text from pictures, by the Tesseract program."""

import io
import os
import re
import shutil
import subprocess
from importlib.util import find_spec
from typing import TYPE_CHECKING

from blocks.services.documents.base import UnreadableFileError

if TYPE_CHECKING:
    from PIL.Image import Image

SECONDS_PER_PAGE = 180
MAX_FRAMES = 200


def require_ocr() -> None:
    if not (shutil.which("tesseract") and find_spec("PIL")):
        raise UnreadableFileError(
            "It is a scan or a picture, and this machine cannot read those yet.",
            "Install the Tesseract program (tesseract-ocr) and Blockwright's ocr extra.",
        )


def read_image(content: bytes, language: str) -> str:
    require_ocr()
    from PIL import Image, ImageOps, ImageSequence

    texts = []
    try:
        with Image.open(io.BytesIO(content)) as image:
            frames = ImageSequence.Iterator(image) if image.format == "TIFF" else [image]
            for number, frame in enumerate(frames):
                if number == MAX_FRAMES:
                    raise UnreadableFileError(f"It has more than the limit of {MAX_FRAMES} pages.")
                upright = ImageOps.exif_transpose(frame).convert("RGBA")
                paper = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
                texts.append(read_picture(paper.convert("L"), language))
    except (OSError, Image.DecompressionBombError) as error:
        raise UnreadableFileError(f"The picture cannot be opened: {error}") from None
    return "\n\n".join(texts)


def read_picture(picture: "Image", language: str) -> str:
    if not re.fullmatch(r"\w+(\+\w+)*", language):
        raise UnreadableFileError(f'"{language}" is not an OCR language like eng or deu+fra.')
    orientation = _tesseract(picture, "--psm", "0").stdout.decode()
    turn = re.search(r"Rotate: (\d+)\s+Orientation confidence: ([\d.]+)", orientation)
    if turn and float(turn[2]) > 1:
        picture = picture.rotate(-int(turn[1]), expand=True)
    # One block of text, with its gaps, keeps each caption on the line of its value.
    done = _tesseract(picture, "-l", language, "--psm", "6", "-c", "preserve_interword_spaces=1")
    if b"Failed loading language" in done.stderr:
        hint = "Install it, as with the package tesseract-ocr-deu for German."
        raise UnreadableFileError(f'Tesseract does not have the language "{language}".', hint)
    if done.returncode:
        raise UnreadableFileError(f"OCR failed: {done.stderr.decode(errors='replace')[-200:]}")
    return done.stdout.decode().strip()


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
