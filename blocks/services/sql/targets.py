"""Which column a plain statement gives each of its values to."""

import re

NAME = r"""(?:\w+|"[^"]+"|`[^`]+`|\[[^\]]+\])"""
TABLE = rf"(?:(?P<schema>{NAME})\.)?(?P<table>{NAME})"
INTO = rf"(?:insert|replace)\s+(?:ignore\s+|or\s+\w+\s+)?into\s+{TABLE}"
INSERT = rf"{INTO}\s*(?:\((?P<columns>[^()]*)\))?\s*\bvalues"
UPDATE = rf"update\s+{TABLE}\s+set\b(?P<changes>.*?)(?:\b(?:where|returning)\b|$)"
DELETE = rf"delete\s+from\s+{TABLE}"
ASSIGNMENT = rf"(?:^|,)\s*({NAME})\s*=\s*:(\w+)\s*(?=,|$)"
COMPARISON = rf"({NAME})\s*(?:[<>!]?=|<>|<|>|\bin\b)\s*:(\w+)"
RANGE = rf"({NAME})\s+between\s+:(\w+)\s+and\s+:(\w+)"


def inserted(columns: list[str], rows: str) -> list[tuple[str, str]]:
    """Each column with its mark, in the rows that follow VALUES."""
    pairs = []
    plain = re.sub(r"'[^']*'|\w+\([^()]*\)", "_", rows)  # Texts and calls may hold commas.
    while row := re.match(r"[\s,]*\(([^()]*)\)", plain):
        for column, cell in zip(columns, row[1].split(","), strict=False):
            if mark := re.fullmatch(r"\s*:(\w+)\s*", cell):
                pairs.append((column, mark[1]))
        plain = plain[row.end() :]
    return pairs


def compared(query: str) -> list[tuple[str, str]]:
    """Each column with a mark that it is set to, or compared with."""
    pairs: list[tuple[str, str]] = re.findall(COMPARISON, query, re.IGNORECASE)
    for column, low, high in re.findall(RANGE, query, re.IGNORECASE):
        pairs += [(column, low), (column, high)]
    return pairs


def unquoted(name: str) -> str:
    return name.strip().strip('"`[]')


def bare(name: str) -> str:
    return unquoted(name).lower()
