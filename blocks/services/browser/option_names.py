"""Whether an option whose name has the wanted words, and more, is the one that was meant."""

import re
import unicodedata
from enum import Enum, auto

SEPARATOR = re.compile(r"\s[-–—/]\s|--+|^[-–—»]+\s|[:,]\s|[()\[\]<>|·•]")
CODE = re.compile(r"[A-Z]{2,3}|[A-Z#+./-]*\d[\dA-Z./-]*")
NUMBER_AND_NAME = re.compile(r"([A-Z#-]*\d{3}[\d./-]*) (.+)")
HELP = re.compile(r"[^\d\s]+( [a-z][^\d\s]*){2}( .*)?")  # A phrase, and no name or address.
ORNAMENTS = ("So", "Sk", "Cf", "Mn")  # Unicode's categories for flags and other pictures.


class Fit(Enum):
    SAME = auto()  # "Nordwind (10023)"
    LIKELY = auto()  # "Nordwind (Hamburg)"
    OTHER = auto()  # "Nordwind Trading"


def fit_of(wanted: str, lines: list[str]) -> Fit:
    """`lines` are the pieces of the option's text that are drawn apart."""
    if len(lines) == 2 and _plain(lines[0]) == _plain(wanted) and HELP.fullmatch(lines[1]):
        return Fit.SAME
    own = [_plain(part) for part in _parts_of(wanted)]
    parts = [part for line in lines for part in _parts_of(line)]
    for start in range(len(parts)):
        end = start + len(own)
        if [_plain(part) for part in parts[start:end]] == own:
            rest = parts[:start] + parts[end:]
            is_sure = _are_codes(rest) or _are_codes(parts[start:end])
            return Fit.SAME if is_sure else Fit.LIKELY
    return Fit.OTHER


def _parts_of(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text)
    text = "".join(it for it in text if unicodedata.category(it) not in ORNAMENTS).strip()
    numbered = NUMBER_AND_NAME.fullmatch(text)
    pieces = (
        [numbered[1], *SEPARATOR.split(f" {numbered[2]}")] if numbered else SEPARATOR.split(text)
    )
    return [part for piece in pieces if (part := piece.strip(" *:"))]


def _plain(part: str) -> str:
    return " ".join(part.casefold().replace("’", "'").split())


def _are_codes(parts: list[str]) -> bool:
    return all(CODE.fullmatch(part) for part in parts)
