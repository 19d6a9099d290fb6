"""Finds the header in a grid of cells, and makes the lines below it into rows."""

import re
from collections import Counter
from itertools import zip_longest
from typing import Any

from blocks.services.documents.base import Options, UnreadableFileError

Line = tuple[int, list[Any]]
"""Its number in the file, from 1, and its cells. An empty cell is ""."""
SAMPLE_LINES = 60
FIGURE = re.compile(r"[-+($€£\s]*\d[\d\s.,:/T-]*[)%$€£]*")
TOTAL = re.compile(r"(grand )?totals?:?|(sum|summe|gesamt|totaal|totale):?", re.IGNORECASE)
SET_HEADER_ROW = "Set header_row to the number of the line with the column names, or 0 for none."


def records(
    grid: list[Line], options: Options, blank: Any
) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows, with `blank` for empty cells, and notes on what was left out."""
    columns, body, notes = layout(grid, options)
    rows = [
        {name: blank if cells[at] == "" else cells[at] for name, at in columns.items()}
        for _, cells in body
    ]
    return rows, notes


def header_line(grid: list[Line], options: Options) -> int:
    """The number of the line with the column names, in a grid that has some."""
    lines = [line for line in grid if _filled(line[1])]
    return options.header_row or lines[_header_among(lines)][0]


def layout(grid: list[Line], options: Options) -> tuple[dict[str, int], list[Line], list[str]]:
    """Each column's position, the lines that are rows, and notes on what was left out."""
    lines = [line for line in grid if line[1].count("") < len(line[1])]
    if not lines:
        return {}, [], []
    header_row = options.header_row
    if header_row == 0:
        start, header = 0, [""] * max(len(cells) for _, cells in lines)
    else:
        start = 1 + (_numbered(lines, header_row) if header_row else _header_among(lines))
        header = lines[start - 1][1]
        if not header_row and _heads_groups([cells for _, cells in lines[start - 1 : start + 2]]):
            start += 1
            header = [
                own or group
                for own, group in zip_longest(lines[start - 1][1], header, fillvalue="")
            ]
    titles = lines[: max(start - 1, 0)]
    notes = [f"Line {number} is above the header, and was left out." for number, _ in titles[:10]]
    body = [line for line in lines[start:] if line[1] != header]  # Printouts repeat the header.
    if not options.keep_all_rows and len(body) > 1:
        for at, is_extra, what in ((-1, _is_total, "a total"), (0, _is_units, "units")):
            if len(body) > 1 and is_extra(body):
                notes.append(f"Line {body.pop(at)[0]} is {what}, and was left out (keep_all_rows).")
    width = len(header)
    for number, cells in body:
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and any(cell != "" for cell in cells[width:]):
            raise UnreadableFileError(
                f"Line {number} has {_extent(cells)} cells, but the header has {width}.",
                "A cell that holds the delimiter needs quotes around it. If the header is on "
                "another line, set header_row.",
            )
    used = [at for at in range(width) if header[at] != "" or any(c[at] != "" for _, c in body)]
    return dict(zip(column_names([header[at] for at in used]), used, strict=True)), body, notes


def _numbered(lines: list[Line], header_row: int) -> int:
    for index, (number, _) in enumerate(lines):
        if number == header_row:
            return index
    raise UnreadableFileError(f"Line {header_row} is empty, so it cannot be the header.")


def _header_among(lines: list[Line]) -> int:
    """The first line that is not a title or a caption such as `Account: 1234`."""
    sample = lines[:SAMPLE_LINES]
    wide = Counter(_extent(cells) for _, cells in sample if len(_filled(cells)) > 1)
    if not wide:
        return 0
    extent = max(wide, key=lambda extent: (wide[extent], extent))
    full = next(
        index
        for index, (_, cells) in enumerate(sample)
        if (_extent(cells) >= extent and len(_filled(cells)) > 1 and not _is_caption(cells))
        or index == len(sample) - 1
    )
    if _is_spread_title([cells for _, cells in sample[full : full + 3]]):
        return full + 1
    full_is_data = _has_figures(sample[full][1])
    for index, (number, cells) in enumerate(sample[:full]):
        is_set_apart = sample[full][0] - number > full - index
        is_title = len(_filled(cells)) == 1 or is_set_apart or _is_caption(cells)
        if not (is_title or (_has_figures(cells) and not full_is_data)):
            return index  # A header whose last columns have no names.
    if full and full_is_data and not _are_periods(sample[full][1]):
        raise UnreadableFileError(
            f"It is not clear which line is the header: line {sample[0][0]} has too few cells, "
            f"and line {sample[full][0]} looks like data.",
            f"{SET_HEADER_ROW} If the file has one column, set delimiter to tab.",
        )
    return full


def _is_spread_title(lines: list[list[Any]]) -> bool:
    """Whether the first line has text only at its two ends, above a full line of names."""
    if len(lines) < 3:
        return False
    title, names, data = lines
    is_spread = len(_filled(title)) == 2 < len(_filled(names)) and title[0] != ""
    is_full = len(_filled(names)) == _extent(names) >= _extent(title)
    return is_spread and is_full and not _has_figures(names) and _has_figures(data)


def _heads_groups(lines: list[list[Any]]) -> bool:
    """Whether the first line only names groups of the columns that the second names."""
    if len(lines) < 3:
        return False
    groups, names, data = lines
    unnamed = sum(
        name != "" and group == "" for group, name in zip_longest(groups, names, fillvalue="")
    )
    return unnamed > 1 and not _has_figures(names) and _has_figures(data)


def _is_total(body: list[Line]) -> bool:
    label, *rest = map(str, _filled(body[-1][1]))
    return bool(TOTAL.fullmatch(label) and rest) and all(map(FIGURE.fullmatch, rest))


def _is_units(body: list[Line]) -> bool:
    """A first row with nothing but a short word above each column of figures."""
    pairs = list(zip(body[0][1], body[1][1], strict=False))
    return pairs[0][0] == "" and all(
        len(str(cell)) < 8 and not _has_figures([cell]) and _has_figures([below])
        for cell, below in pairs
        if cell != ""
    )


def _filled(cells: list[Any]) -> list[Any]:
    return [cell for cell in cells if cell != ""]


def _extent(cells: list[Any]) -> int:
    return max(at for at, cell in enumerate(cells) if cell != "") + 1


def _is_caption(cells: list[Any]) -> bool:
    first, *rest = map(str, _filled(cells))
    return first.startswith("# ") or (first.endswith(":") and not "".join(rest).endswith(":"))


def _has_figures(cells: list[Any]) -> bool:
    return any(FIGURE.fullmatch(str(cell)) for cell in _filled(cells))


def _are_periods(cells: list[Any]) -> bool:
    """Years and months do head columns."""
    figures = [str(cell) for cell in cells if FIGURE.fullmatch(str(cell))]
    return len(figures) > 1 and all(re.match(r"(19|20)\d\d(-|$)", text) for text in figures)


def column_names(cells: list[Any]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = plain = " ".join(str(cell).replace("\ufeff", "").split()) or f"Column {position}"
        count = 1
        while name in names:
            count += 1
            name = f"{plain} ({count})"
        names[name] = None
    return list(names)
