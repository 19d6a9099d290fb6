"""Lines that have formulas and are no rows: totals, and those that wait for a row."""

import re
from collections.abc import Callable

from blocks.rows import Grid
from blocks.services.sheets.formulas import Names, areas_in, moved

SUMS = re.compile(r"\b(SUM|SUBTOTAL|AVERAGE|COUNT)\w*\(", re.IGNORECASE)


def drop_formula_lines(grid: Grid, formula_at: Callable[[int, int], str | None]) -> None:
    is_last = True
    for line in reversed(list(grid.rows)):
        formulas = {name: formula_at(line, at) for name, at in grid.columns.items()}
        others = [grid.rows[line][name] for name, it in formulas.items() if it is None]
        if is_last and any(_is_total(it, line) for it in formulas.values()):
            grid.footer = line
        elif not others or any(value is not None for value in others):
            is_last = False
            continue
        del grid.rows[line]


def fills_down(formula: str | None) -> bool:
    """Not a typed sum like =12+30, which belongs to its row alone."""
    return formula is not None and (moved(formula, 1) != formula or "[" in formula)


def _is_total(formula: str | None, line: int) -> bool:
    """It sums up lines above, and unlike a running balance reads nothing of its own."""
    if not formula or not SUMS.search(formula):
        return False
    areas = list(areas_in(formula, "", line, Names({}, {})))
    return bool(areas) and all(it.sheet == "" and it.bottom < line for it in areas)
