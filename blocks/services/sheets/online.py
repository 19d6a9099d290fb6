"""A spreadsheet that a service keeps and calculates, and whose cells are changed through it."""

import re
from abc import abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from blocks.errors import BlockError, OutcomeUnknownError
from blocks.language.rules import key_of
from blocks.language.shown import with_places
from blocks.rows import Changes, Grid, Sheet
from blocks.services.documents.cell_details import places_in
from blocks.services.documents.sheets import plain_cell
from blocks.services.sheets.checks import Checks
from blocks.services.sheets.formula_lines import drop_formula_lines
from blocks.services.sheets.grid import SheetError, grid_of, require_room
from blocks.services.sheets.totals import Formulas, summed_columns
from blocks.services.sheets.values import EPOCH, Kind, kind_of_format, letters, typed


@dataclass(frozen=True)
class Cell:
    value: Any = ""  # A date is its number of days.
    number_format: str = ""
    formula: str | None = None

    @property
    def is_number(self) -> bool:
        return type(self.value) in (int, float)

    @property
    def kind(self) -> Kind:
        return kind_of_format(self.number_format) or ("number" if self.is_number else "")

    def plain(self) -> Any:
        if not self.is_number:
            return plain_cell(self.value)
        if self.kind == "date" and 0 < self.value < 2_958_466:
            return plain_cell(EPOCH + timedelta(seconds=round(self.value * 86_400)))
        return with_places(plain_cell(self.value), places_in(self.number_format))


Cells = dict[int, list[Cell]]
"""By line."""


class OnlineSheet(Sheet):
    title: str
    header_row: int | None = None
    grid: Grid
    cells: Cells
    checks: Checks

    @abstractmethod
    async def fetch(self) -> Cells: ...

    @abstractmethod
    async def formulas(self) -> Formulas: ...

    @abstractmethod
    async def send(self, changes: Changes) -> None:
        """Its cells are None, true or false, numbers, and texts that must stay text."""

    async def read(self) -> Grid:
        self.cells = await self.fetch()
        width = max(map(len, self.cells.values()), default=0)
        lines = [
            (line, [cell.plain() for cell in cells] + [""] * (width - len(cells)))
            for line, cells in self.cells.items()
        ]
        self.grid = grid_of(lines, self.header_row)
        drop_formula_lines(self.grid, self.formula)
        return self.grid

    async def prepare(self, changes: Changes) -> Callable[[], Awaitable[str]]:
        require_room(self.grid, changes)
        last, self.checks = self.grid.last_line, Checks(self.grid, self.formula)
        self.warnings = self.checks.warnings
        self._of_numbers = set(filter(self._holds_numbers, self.grid.columns.values()))
        if changes.added:
            self.checks.check_for_note()
        updated = {n: self._typed(n, cells, set()) for n, cells in changes.updated.items()}
        added = [
            self._typed(last, {at: it for at, it in cells.items() if it is not None}, changes.key)
            for cells in changes.added
        ]
        return partial(self._make, changes, replace(changes, updated=updated, added=added))

    def cell(self, line: int, at: int) -> Cell:
        cells = self.cells.get(line, [])
        return cells[at] if at < len(cells) else Cell()

    def formula(self, line: int, at: int) -> str | None:
        return self.cell(line, at).formula

    def _kind(self, line: int, at: int) -> Kind:
        # Not "date": in a cell that has no format for it, one would show as a number.
        return self.cell(line, at).kind or ("number" if at in self._of_numbers else "")

    def _holds_numbers(self, at: int) -> bool:
        """The column ends in a number, or is mostly numbers."""
        cells = (self.cell(line, at) for line in self.grid.rows)
        are_numbers = [cell.kind == "number" for cell in cells if cell.value != ""]
        return any(are_numbers) and (are_numbers[-1] or sum(are_numbers) * 2 >= len(are_numbers))

    def _typed(self, line: int, given: dict[int, Any], key: set[int]) -> dict[int, Any]:
        cells = {}
        for at, value in given.items():
            if self.formula(line, at) is not None:
                message = (
                    f'{letters(at)}{line} of "{self.title}" has a formula, which would be lost.'
                )
                raise SheetError(message, "Leave that column out of the rows that you save.")
            value = typed(value, self._kind(line, at), is_key=at in key)
            cells[at] = float(value) if isinstance(value, Decimal) else value
        return cells

    async def _make(self, wanted: Changes, changes: Changes) -> str:
        """People may sort the sheet at any moment, and a service may read a text otherwise."""
        keys = _keys(self.grid, wanted.key)
        await self.send(changes)
        await self._check_totals(changes)
        if not wanted.key:
            return ""
        try:
            now = _keys(await self.read(), wanted.key)
        except BlockError as error:
            raise OutcomeUnknownError(f"The rows were sent, but not read back. {error}") from None
        added = {tuple(key_of(cells[at]) for at in sorted(wanted.key)) for cells in wanted.added}
        if any(now.get(line) != keys[line] for line in wanted.updated) or added - {*now.values()}:
            raise SheetError(
                f'The rows were sent, but "{self.title}" does not show them where they belong.',
                "Someone may have moved its lines just then. Check its version history.",
            )
        return ""

    async def _check_totals(self, made: Changes) -> None:
        """Afterwards, since the service extends some ranges by itself."""
        last, summed = self.grid.last_line, set()
        texts = [
            (line, at, value)
            for line, cells in (made.updated | dict(enumerate(made.added, last + 1))).items()
            for at, value in cells.items()
            if isinstance(value, str) and at not in made.key
        ]
        if made.added or any(re.search(r"\d", text) for *_, text in texts):
            try:
                formulas = await self.formulas()
            except BlockError as error:
                self.checks.warnings.append(
                    f"It is saved, but its totals were not checked. {error}"
                )
            else:
                summed = summed_columns(formulas, self.grid)
                if made.added:
                    self.checks.warn_of_short_ranges(formulas, len(made.added))
        among_numbers = [
            (line, at, text)
            for line, at, text in texts
            if at in summed or self._kind(min(line, last), at) == "number"
        ]
        self.checks.warn_of_texts(among_numbers, summed)


def _keys(grid: Grid, key: set[int]) -> dict[int, tuple[str, ...]]:
    names = {at: name for name, at in grid.columns.items()}
    return {
        line: tuple(key_of(row.get(names.get(at, ""))) for at in sorted(key))
        for line, row in grid.rows.items()
    }


def runs_of(numbers: list[int]) -> list[range]:
    """Those that follow one another, in rising order."""
    found: list[range] = []
    for number in sorted(numbers):
        start = found.pop().start if found and found[-1].stop == number else number
        found.append(range(start, number + 1))
    return found
