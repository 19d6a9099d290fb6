"""Finds the tables on pages: cells that line up under headings."""

import re
from dataclasses import dataclass, field

from blocks.language.numbers import CURRENCY
from blocks.language.rules import folded
from blocks.services.documents.base import UnreadableFileError
from blocks.services.documents.layout import Box, Line, Page, joined
from blocks.services.documents.tables import column_names

FIGURE = re.compile(r"\W{0,3}(?:[A-Z]{3} ?)?-?\d[\d\s.,:/'’-]*(?:\W{1,3}|[A-Z]{3}|kr\.?)?")
CENTS = re.compile(r"\d[.,]\d\d\D*$")
TOTAL = re.compile(
    r"(sub-? ?|grand |sous-)?(total\w{0,2}|totaal)\b|(zwischen|gesamt|netto)?summe\b|gesamt\b",
    re.IGNORECASE,
)
CARRIED_OVER = re.compile(r"((balance )?(carried|brought) forward|übertrag|à reporter)\b", re.I)
PAGE_NUMBER = re.compile(r"(page|seite|pagina|página)\W+\d+(\W+\w*\W*\d+)?", re.IGNORECASE)
LONGEST_HEADING = 40
ROW_GAP = 4  # In line heights. After a longer one, the table has ended.


@dataclass
class Table:
    headings: Line
    rows: list[list[str]] = field(default_factory=list)
    totals: list[list[str]] = field(default_factory=list)
    carried: list[list[str]] = field(default_factory=list)  # Sums from one page to the next.

    @property
    def names(self) -> list[str]:
        return column_names([heading.text for heading in self.headings])


def tables_on(pages: list[Page], wanted: list[str] | None = None) -> list[Table]:
    """A table that goes on over pages is one. With `wanted`, only those with these headings."""
    tables: list[Table] = []
    running: Table | None = None
    for page in pages:
        at, unfinished, running = 0, running, None
        repeats = unfinished and any(_texts(line) == _texts(unfinished.headings) for line in page)
        while at < len(page):
            if unfinished and not repeats and _goes_on(unfinished, page[at]):
                table, end = unfinished, _read_rows(unfinished, page, at)
            elif found := _table_at(page, at, wanted):
                table, end = _merged(tables, found[0]), found[1]
            else:
                at += 1
                continue
            at, unfinished = max(end, at + 1), None
            running = None if table.totals else table
    return tables


def _texts(line: Line) -> list[str]:
    return [cell.text for cell in line]


def _goes_on(table: Table, line: Line) -> bool:
    cells = _in_columns(table.headings, line)
    if not cells or not table.rows:
        return False
    figures = _figure_columns(table.rows[-1])
    return sum(map(bool, cells)) > len(cells) / 2 and _figure_columns(cells) == figures


def _merged(tables: list[Table], table: Table) -> Table:
    for known in tables:
        if known.names == table.names:
            known.headings, known.totals = table.headings, table.totals
            known.rows += table.rows
            known.carried += table.carried
            return known
    tables.append(table)
    return table


def is_heading_line(line: Line) -> bool:
    return len(line) > 1 and all(
        0 < len(cell.text) <= LONGEST_HEADING and ":" not in cell.text and not is_figure(cell.text)
        for cell in line
    )


def is_figure(text: str) -> bool:
    return bool(FIGURE.fullmatch(text))


def _table_at(page: Page, at: int, wanted: list[str] | None) -> tuple[Table, int] | None:
    if not (is_heading_line(page[at]) or (wanted and len(page[at]) > 1)):
        return None
    table, start = Table(page[at]), at + 1
    if not _has_all(table, wanted or [""]) and start < len(page):
        two_lines = _with_second_line(page[at], page[start])
        if two_lines:
            table, start = Table(two_lines), start + 1
    if wanted and not _has_all(table, wanted):
        return None
    end = _read_rows(table, page, start)
    if wanted:
        return table, end
    # Two addresses side by side line up too, but hold no figures.
    has_figures = any(map(_figure_columns, table.rows))
    is_table = has_figures or (len(table.rows) > 1 and len(table.headings) > 2)
    return (table, end) if is_table else None


def _has_all(table: Table, wanted: list[str]) -> bool:
    return set(map(folded, wanted)) <= set(map(folded, table.names))


def _with_second_line(first: Line, second: Line) -> Line | None:
    """Headings that wrap: a close line of words under some of them only."""
    cells = _in_columns(first, second)
    is_close = second[0].middle - first[0].middle < 1.35 * first[0].height
    if not (cells and is_close) or all(cells) or any(map(is_figure, cells)):
        return None
    return [
        Box(f"{top.text} {rest}".strip(), top.left, top.right, second[0].middle, top.height)
        for top, rest in zip(first, cells, strict=True)
    ]


def _read_rows(table: Table, page: Page, start: int) -> int:
    """Add the rows from line `start` on, and give the first line that is none."""
    for at in range(start, len(page)):
        line = page[at]
        gap = (line[0].middle - page[at - 1][0].middle) / line[0].height if at else 0
        cells = _in_columns(table.headings, line)
        if (gap > ROW_GAP and at > start) or PAGE_NUMBER.fullmatch(line[-1].text):
            return at
        if CARRIED_OVER.match(line[0].text) and len(line) <= 2:
            table.carried.append(_texts(line))
            continue
        if not cells or _is_crowded(table, line, cells):
            if table.totals or not any(_goes_on(table, it) for it in page[at + 1 : at + 2]):
                return at
            # A remark across the columns, with more rows after it.
            cells = [" ".join(_texts(line)), *[""] * (len(table.headings) - 1)]
        if _starts_another(table, line):
            return at
        filled = [cell for cell in cells if cell]
        if _is_total(table, cells):
            table.totals.append(cells)
        elif table.totals or _texts(line) == _texts(table.headings):
            return at
        elif at > start and table.rows and _is_wrapped(table.rows[-1], cells, gap):
            table.rows[-1] = [
                f"{a} {b}".strip() for a, b in zip(table.rows[-1], cells, strict=True)
            ]
        elif len(filled) > 1:
            table.rows.append(cells)
        elif gap < 2.5 and _is_row(table, page[at + 1 : at + 2]):
            table.rows.append(cells)  # The name of a group, or a row with one cell.
        else:
            return at
    return len(page)


def _is_crowded(table: Table, line: Line, cells: list[str]) -> bool:
    """Several cells under one heading belong to some other arrangement."""
    parts = [cell for cell in line if not re.fullmatch(CURRENCY, cell.text)]
    is_like_the_rest = bool(_figure_columns(cells)) and _goes_on(table, line)
    return len(parts) > sum(map(bool, cells)) and not is_like_the_rest


def _starts_another(table: Table, line: Line) -> bool:
    """A full line of words, where the rows so far have had figures."""
    has_figures = bool(table.rows) and all(map(_figure_columns, table.rows))
    is_full = len(line) >= max(3, len(table.headings) - 1)
    cells = _in_columns(table.headings, line) or []
    covers = has_figures and all(cells[at] for at in _figure_columns(table.rows[-1])[-1:] if cells)
    return covers and is_full and is_heading_line(line) and not re.search(r"\d", "".join(cells))


def _is_total(table: Table, cells: list[str]) -> bool:
    """A firm named Total has a row as full as the others."""
    label, *rest = (cell for cell in cells if cell)
    is_sparse = not all(cells) or len(label.split()) == 1
    return bool(table.rows and TOTAL.match(label) and is_sparse and all(map(is_figure, rest)))


def _is_row(table: Table, lines: list[Line]) -> bool:
    cells = _in_columns(table.headings, lines[0]) if lines else None
    return bool(cells and sum(map(bool, cells)) > len(cells) / 2)


def _is_wrapped(row: list[str], cells: list[str], gap: float) -> bool:
    """More of the row above: close to it, and with nothing where that has figures."""
    if any(map(_is_amount, row)) and any(map(_is_amount, cells)):
        return False  # A credit under a debit.
    figures = _figure_columns(row)
    is_sparse = bool(figures) or sum(map(bool, cells)) < sum(map(bool, row))
    return gap < 1.45 and is_sparse and not any(cells[at] for at in figures)


def _is_amount(cell: str) -> bool:
    return is_figure(cell) and bool(CENTS.search(cell))


def _figure_columns(cells: list[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if is_figure(cell)]


def _in_columns(headings: Line, line: Line) -> list[str] | None:
    """The line's text under each heading, or None if it runs across them as prose does."""
    columns = [""] * len(headings)
    for cell in line:
        for part in _split(headings, cell):
            if sum(part.overlap(heading) > 0 for heading in headings) > 1:
                return None
            at = max(range(len(headings)), key=lambda at: part.overlap(headings[at]))
            columns[at] = f"{columns[at]} {part.text}".strip()
    return columns if any(columns) else None


def _split(headings: Line, cell: Box) -> list[Box]:
    """Narrow columns leave no gap between cells, so cut where words line up with a heading."""
    if sum(cell.overlap(heading) > 0 for heading in headings) < 2 or not cell.words:
        return [cell]
    groups = [[cell.words[0]]]
    for last, word in zip(cell.words, cell.words[1:], strict=False):
        is_apart = word.left - last.right > 0.35 * word.height
        lines_up = any(
            abs(word.left - heading.left) < 1 or abs(last.right - heading.right) < 1
            for heading in headings
        )
        if is_apart and lines_up:
            groups.append([])
        groups[-1].append(word)
    return [joined(group) for group in groups]


def rows_on(
    pages: list[Page], columns: list[str], keep_totals: bool
) -> tuple[list[dict[str, str]], list[str]]:
    """The rows of the one table that is meant, and notes on what was left out."""
    tables = tables_on(pages, columns)
    if len(tables) != 1:
        found = "; ".join(", ".join(table.names) for table in (tables or tables_on(pages))[:6])
        hint = (
            f"Name the headings of the one you want in columns. It has: {found}." if found else ""
        )
        if tables:
            raise UnreadableFileError(f"It has {len(tables)} tables that fit.", hint)
        named = f" with the columns {', '.join(columns)}" if columns else ""
        raise UnreadableFileError(f"No table{named} was found in it.", hint)
    (table,) = tables
    rows, left_out = (table.rows + table.totals, []) if keep_totals else (table.rows, table.totals)
    notes = [f'"{" ".join(filter(None, row))}" was left out (keep_all_rows).' for row in left_out]
    notes += [f'"{" ".join(row)}" was left out.' for row in table.carried]
    return [dict(zip(table.names, row, strict=True)) for row in rows], notes
