"""What a save would quietly get wrong in a sheet with formulas, in a file or online."""

from typing import Any

from blocks.rows import Grid
from blocks.services.sheets.formula_lines import FormulaAt, fills_down, note_under
from blocks.services.sheets.grid import SheetError
from blocks.services.sheets.totals import Formulas, stopping_short
from blocks.services.sheets.values import letters

RECENT_ROWS = 20  # Those that show which formula a column has.
MOST_NAMED = 5


class Checks:
    def __init__(self, grid: Grid, formula_at: FormulaAt) -> None:
        self.grid, self.formula_at = grid, formula_at
        self.warnings: list[str] = []

    def check_for_note(self) -> None:
        grid = self.grid
        if not (note := note_under(grid, self.formula_at)):
            return
        message = f"Line {note} looks like a note under the rows, and new rows go below it."
        hint = "Move it above the header. If it is a row, remove the empty lines above it."
        above = [line for line in grid.rows if line < note][-RECENT_ROWS:]
        if any(self._filling_down(above, at) for at in grid.columns.values()):
            raise SheetError(f"{message} Their formulas would be cut off from the others.", hint)
        self.warnings.append(f"{message} {hint}")

    def formulas_to_fill(
        self, last: int, added: list[dict[int, Any]]
    ) -> dict[int, tuple[int, str]]:
        """Each column's formula, after its line. In the last rows it may have been typed over."""
        found, recent = {}, list(self.grid.rows)[-RECENT_ROWS:] or [last]
        for at in self.grid.columns.values():
            if not (formulas := self._filling_down(recent, at)):
                continue
            line, formula = formulas[-1]
            if line != last and all(cells.get(at) is not None for cells in added):
                continue
            if (
                line != last
                and len(formulas) * 2 < len(recent)
                and not self.formula_at(last + 1, at)
            ):
                self.warnings.append(
                    f"New rows did not get the formula of {letters(at)}{line}, "
                    "since most rows lack it."
                )
                continue
            found[at] = line, formula
        return found

    def warn_of_short_ranges(self, formulas: Formulas, added: int) -> None:
        if short := list(stopping_short(formulas, self.grid, added)):
            self.warnings.append(
                f"New rows, down to line {self.grid.last_line + added}, are left out by the "
                f"formula in {_some(short)}. Extend its range."
            )

    def warn_of_texts(self, texts: list[tuple[int, int, str]], summed: set[int]) -> None:
        """`texts` were saved in columns of numbers, each after its line and position."""
        named = [
            f'"{text[:40]}" in {letters(at)}{line}'
            for line, at, text in texts
            if at in summed or not text.isdecimal()  # Else it is an identifier, like 007.
        ]
        if named:
            self.warnings.append(
                "Saved as text in a column of numbers, so a sum leaves it out: "
                f"{_some(named)}. If it is an amount, save it like 1234.50, or set the "
                'workflow\'s "Decimal mark".'
            )

    def _filling_down(self, lines: list[int], at: int) -> list[tuple[int, str]]:
        formulas = ((line, self.formula_at(line, at)) for line in lines)
        return [(line, formula) for line, formula in formulas if formula and fills_down(formula)]


def _some(cells: list[str]) -> str:
    more = len(cells) - MOST_NAMED
    return ", ".join(cells[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
