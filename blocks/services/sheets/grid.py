"""A sheet seen as rows, and the changes that saving or deleting rows asks of it."""

from collections import defaultdict
from typing import Any

from blocks.errors import BlockError, did_you_mean
from blocks.language.rules import folded, is_empty, key_of
from blocks.language.values import to_text
from blocks.rows import Changes, Choose, Grid, Row, Saved
from blocks.services.documents import tables
from blocks.services.documents.base import Options
from blocks.services.files import is_file, unlisted

NOT_CALCULATED = "#NOT_CALCULATED"
"""Stands for a formula whose result the file does not hold."""


class SheetError(BlockError):
    """Nothing was changed."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint=hint, retryable=False)


def grid_of(lines: list[tables.Line], header_row: int | None = None) -> Grid:
    """It finds the header and the rows as "Read a file" does."""
    options = Options(header_row=header_row)
    columns, body, _ = tables.layout(lines, options)
    if not columns:
        return Grid(header=header_row or 1)
    rows = {
        number: {name: None if cells[at] == "" else cells[at] for name, at in columns.items()}
        for number, cells in body
    }
    grid = Grid(columns, rows, tables.header_line(lines, options))
    last = grid.last_line
    grid.footer = next((n for n, cells in lines if n > last and set(cells) - {""}), None)
    return grid


def saving(grid: Grid, rows: list[Row], key: list[str]) -> tuple[Changes, Saved]:
    _require_keys(rows, key)
    changes = Changes()
    if not rows:
        return changes, {"added": 0, "updated": 0}
    position = _positions(grid, rows, key, changes)
    changes.key = {position[name] for name in key}
    there = {
        line: {grid.columns[name]: value for name, value in row.items()}
        for line, row in grid.rows.items()
    }
    lines_by_key = defaultdict(list)
    for line, cells in there.items():
        if any(cells.get(at) == NOT_CALCULATED for at in changes.key):
            hint = "Open the workbook in Excel and save it, or use a column without formulas."
            raise SheetError(f"The key of line {line} is a formula with no result yet.", hint)
        # The number 12.5, shown as 12.50, is found by either spelling.
        shown = {at: to_text(cells.get(at)) for at in changes.key}
        for spelling in {_key(cells, changes.key), _key(shown, changes.key)}:
            lines_by_key[spelling].append(line)
    added_by_key: dict[tuple[str, ...], dict[int, Any]] = {}
    for row in rows:
        cells = {position[name]: _as_cell(value) for name, value in row.items()}
        row_key = _key(cells, changes.key)
        if key and row_key in lines_by_key:
            line, *twins = lines_by_key[row_key]
            if twins:
                same = " and ".join(f'{name} "{to_text(row[name])}"' for name in key)
                raise SheetError(
                    f"Lines {line} and {twins[0]} both have {same}, so nothing was saved.",
                    "Remove one of them, or add a column to those that tell rows apart.",
                )
            _update(changes, line, there[line], cells)
        elif key and row_key in added_by_key:
            added_by_key[row_key].update(cells)
        else:
            added_by_key[row_key] = cells
            changes.added.append(cells)
    if not all(any(value is not None for value in cells.values()) for cells in changes.added):
        raise SheetError("A row has no values, and a sheet cannot keep an empty row.")
    return changes, {"added": len(changes.added), "updated": len(rows) - len(changes.added)}


def deleting(grid: Grid, choose: Choose) -> Changes:
    chosen = set(map(id, choose(list(grid.rows.values()))))
    return Changes(deleted=[line for line, row in grid.rows.items() if id(row) in chosen])


def require_room(grid: Grid, changes: Changes) -> None:
    if grid.footer and grid.last_line + len(changes.added) >= grid.footer:
        raise SheetError(
            f"There is no room for new rows above line {grid.footer}, which looks like a total.",
            "Move the total above the header or to another sheet, or insert empty lines above it. "
            "Then extend its range over the lines that new rows will take.",
        )


def _require_keys(rows: list[Row], key: list[str]) -> None:
    for number, row in enumerate(rows, 1):
        for name in key:
            if is_empty(row.get(name)):
                hint = "" if name in row else did_you_mean(name, row)
                raise SheetError(f'Row {number} has no "{name}", which tells rows apart.', hint)


def _positions(grid: Grid, rows: list[Row], key: list[str], changes: Changes) -> dict[str, int]:
    """People retype headings, so case and spacing do not make a new column."""
    known = {folded(name): at for name, at in reversed(grid.columns.items())}
    position = {}
    for name in {name: None for row in rows for name in row}:
        if not name.strip():
            raise SheetError("A column needs a name.")
        if folded(name) not in known:
            if name in key and grid.rows:  # Every row would be added again.
                hint = did_you_mean(name, grid.columns) or f"It has: {', '.join(grid.columns)}."
                raise SheetError(f'There is no column "{name}" to tell rows apart by.', hint)
            at = max([-1, *grid.columns.values(), *changes.new_columns]) + 1
            known[folded(name)], changes.new_columns[at] = at, " ".join(name.split())
        position[name] = grid.columns.get(name, known[folded(name)])
    return position


def _key(cells: dict[int, Any], key: set[int]) -> tuple[str, ...]:
    return tuple(key_of(cells.get(at)) for at in sorted(key))


def _update(changes: Changes, line: int, old: dict[int, Any], given: dict[int, Any]) -> None:
    """A cell that holds the value already is left alone, with its type and any formula."""
    for at, value in given.items():
        is_same = value == old.get(at) and isinstance(value, bool) == isinstance(old.get(at), bool)
        if at in changes.key or is_same or to_text(value) == to_text(old.get(at)):
            continue
        old[at] = changes.updated.setdefault(line, {})[at] = value


def _as_cell(value: Any) -> Any:
    value = unlisted(value)
    if is_empty(value):
        return None
    if is_file(value):
        return value["filename"]
    if isinstance(value, list) and all(map(is_file, value)):
        return ", ".join(file["filename"] for file in value)
    return to_text(value) if isinstance(value, list | dict) else value
