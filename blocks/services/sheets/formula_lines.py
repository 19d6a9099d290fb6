"""Lines that have formulas and are no rows: totals, and those that wait for a row."""

import re
from collections.abc import Callable
from typing import Any

from blocks.rows import Grid
from blocks.services.sheets.formulas import Area, Names, areas_in, moved

FormulaAt = Callable[[int, int], str | None]
SPILLED = "="
"""Stands for the formula of a cell that another cell's formula fills."""
SUMS = re.compile(r"\b(SUM|SUBTOTAL|AVERAGE|COUNT)\w*\(", re.IGNORECASE)
SPILLS = re.compile(r"^=(ARRAYFORMULA|QUERY|IMPORT\w+|FILTER|UNIQUE|SORT)\(", re.IGNORECASE)
MOST_LABELS = 2  # Beside a total, like "All" and "EUR".


def drop_formula_lines(grid: Grid, formula_at: FormulaAt) -> None:
    for line, row in reversed(list(grid.rows.items())):
        formulas = {name: formula_at(line, at) for name, at in grid.columns.items()}
        if all(formula is None for formula in formulas.values()):
            continue
        typed = [row[name] for name, formula in formulas.items() if formula is None]
        filled = len(typed) - typed.count(None)
        brought = (_brings_data(it, row[name], line) for name, it in formulas.items() if it)
        is_last = line == next(reversed(grid.rows))
        if is_last and filled <= MOST_LABELS and _has_total(grid, line, formula_at):
            grid.footer = line
            del grid.rows[line]
        elif typed and not filled and not any(brought):
            del grid.rows[line]


def note_under(grid: Grid, formula_at: FormulaAt) -> int | None:
    """The line of a few words that an empty line sets apart from the fuller rows above it."""
    most, note = min(MOST_LABELS, len(grid.columns) // 2), None
    for line, row in reversed(grid.rows.items()):
        filled = sum(value is not None for value in row.values())
        if filled > most or any(formula_at(line, at) for at in grid.columns.values()):
            return note
        if line - 1 not in grid.rows:
            note = line
    return None


def fills_down(formula: str | None) -> bool:
    """Not a typed sum like =12+30, which belongs to its row alone."""
    if formula is None or SPILLS.match(formula):
        return False
    return moved(formula, 1) != formula or "[" in formula


def _has_total(grid: Grid, line: int, formula_at: FormulaAt) -> bool:
    """It sums up rows above. A running count or balance does too, but is filled down."""
    for at in grid.columns.values():
        formula, above = formula_at(line, at), formula_at(line - 1, at)
        if formula and SUMS.search(formula) and formula != moved(above or "", 1):
            areas = _areas(formula, line)
            if areas and all(not it.sheet and grid.header < it.bottom < line for it in areas):
                return True
    return False


def _brings_data(formula: str, value: Any, line: int) -> bool:
    """It shows something from elsewhere, and does not only work on its own empty line."""
    if not value:
        return False
    if formula == SPILLED or SPILLS.match(formula):
        return True
    areas = _areas(formula, line)
    reads_own_line = any(not it.sheet and it.top <= line <= it.bottom for it in areas)
    return any(it.sheet for it in areas) and not reads_own_line


def _areas(formula: str, line: int) -> list[Area]:
    return list(areas_in(formula, "", line, Names({}, {})))
