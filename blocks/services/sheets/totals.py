"""The formulas anywhere in a workbook that read a sheet's rows, and what they would pass over."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from blocks.rows import Grid
from blocks.services.documents.writer import MAX_COLUMNS
from blocks.services.sheets.formula_lines import SUMS
from blocks.services.sheets.formulas import Area, Names, areas_in, moved
from blocks.services.sheets.values import letters

ADDS_UP = re.compile(
    r"\b(?:SUM|SUMPRODUCT|SUBTOTAL|AVERAGE)\(([^()]*)"
    r"|\b(?:SUM|AVERAGE)IFS\(([^(),]*)"
    r"|\b(?:SUM|AVERAGE)IF\((?:[^()]|\([^()]*\))*,([^(),]*)\)",
    re.IGNORECASE,
)
"""Its group is the part that is added up, and not that of the conditions."""


@dataclass(frozen=True)
class Formulas:
    """All those of a workbook."""

    cells: list[tuple[str, int, int, str]]  # Each after its sheet, line and position.
    names: Names
    own_sheet: str  # The one with the rows.


def summed_columns(formulas: Formulas, grid: Grid) -> set[int]:
    own, found = formulas.own_sheet.lower(), set()
    for sheet, line, _, formula in formulas.cells:
        added = ",".join("".join(groups) for groups in ADDS_UP.findall(formula))
        for area in areas_in(added, sheet.lower(), line, formulas.names):
            if area.sheet == own and area.bottom > grid.header and area.right < MAX_COLUMNS:
                found |= {at for at in grid.columns.values() if area.left <= at <= area.right}
    return found


def stopping_short(formulas: Formulas, grid: Grid, added: int) -> Iterator[str]:
    """The cells whose range takes in the first or the last row, and not all the new ones."""
    own, names = formulas.own_sheet.lower(), formulas.names
    first = min(grid.rows, default=grid.header + 1)
    columns, last = set(grid.columns.values()), grid.last_line

    def is_short(area: Area, formula: str) -> bool:
        is_range = area.top < area.bottom or (":" in formula and bool(SUMS.search(formula)))
        return (
            area.sheet == own
            and first <= area.bottom < last + added
            and (area.top <= first or area.top < last <= area.bottom)
            and is_range
            and any(area.left <= at <= area.right for at in columns)
        )

    for sheet, line, at, formula in formulas.cells:
        name = sheet.lower()
        short = {it for it in areas_in(formula, name, line, names) if is_short(it, formula)}
        is_in_a_row = name == own and at in columns and first <= line <= last + added
        if short and is_in_a_row:  # A running balance is meant to end at its own line.
            short &= set(areas_in(moved(formula, 1), name, line + 1, names))
        if short:
            yield f"{sheet}!{letters(at)}{line} (reads {min(short)})"
