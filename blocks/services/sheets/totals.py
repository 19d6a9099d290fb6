"""The formulas anywhere in a workbook that read a sheet's rows, and what they would pass over."""

import re
from collections.abc import Iterator

from blocks.rows import Grid
from blocks.services.sheets.formula_lines import SUMS
from blocks.services.sheets.formulas import Area, areas_in, moved
from blocks.services.sheets.package import Package
from blocks.services.sheets.results import formulas_in, names_in
from blocks.services.sheets.values import letters
from blocks.services.sheets.worksheet import Worksheet

ADDS_UP = re.compile(
    r"\b(?:SUM|SUMPRODUCT|SUBTOTAL|AVERAGE)\(([^()]*)"
    r"|\b(?:SUM|AVERAGE)IFS\(([^(),]*)"
    r"|\b(?:SUM|AVERAGE)IF\((?:[^()]|\([^()]*\))*,([^(),]*)\)",
    re.IGNORECASE,
)
"""Its group is the part that is added up, and not that of the conditions."""


def summed_columns(package: Package, own: Worksheet, grid: Grid) -> set[int]:
    names, found = names_in(package), set()
    for sheet, line, _, formula in formulas_in(package, own):
        added = ",".join("".join(groups) for groups in ADDS_UP.findall(formula))
        for area in areas_in(added, sheet.name.lower(), line, names):
            if area.sheet == own.name.lower() and area.bottom > grid.header:
                found |= {at for at in grid.columns.values() if area.left <= at <= area.right}
    return found


def stopping_short(package: Package, own: Worksheet, grid: Grid, added: int) -> Iterator[str]:
    """The cells whose range takes in the first or the last row, and not all the new ones."""
    names, first = names_in(package), min(grid.rows, default=grid.header + 1)
    columns, last = set(grid.columns.values()), grid.last_line

    def is_short(area: Area, formula: str) -> bool:
        is_range = area.top < area.bottom or (":" in formula and bool(SUMS.search(formula)))
        return (
            area.sheet == own.name.lower()
            and first <= area.bottom < last + added
            and (area.top <= first or area.top < last <= area.bottom)
            and is_range
            and any(area.left <= at <= area.right for at in columns)
        )

    for sheet, line, at, formula in formulas_in(package, own):
        name = sheet.name.lower()
        short = {it for it in areas_in(formula, name, line, names) if is_short(it, formula)}
        is_in_a_row = sheet is own and at in columns and first <= line <= last + added
        if short and is_in_a_row:  # A running balance is meant to end at its own line.
            short &= set(areas_in(moved(formula, 1), name, line + 1, names))
        if short:
            yield f"{sheet.name}!{letters(at)}{line} (reads {min(short)})"
