"""A spreadsheet at a connection, as one block of a run uses it."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from anyio import to_thread

from blocks.connections import OffersFiles, OffersRows
from blocks.context import Context, OnInterrupt
from blocks.language.values import to_json
from blocks.rows import Changes, Choose, Grid, Row, Rows, Saved, Sheet
from blocks.services.sheets.file_sheet import FileSheet
from blocks.services.sheets.grid import NOT_CALCULATED, SheetError, deleting, saving

Plan = Callable[[Grid], tuple[Changes, Any]]
"""Gives the changes, and the block's result."""


async def connected_rows(
    ctx: Context, connection: OffersRows, path: str, name: str | None, header_row: int | None
) -> Rows:
    return SheetRows(ctx, await sheet_at(connection, path, name, header_row), path)


async def sheet_at(
    connection: OffersRows, path: str, name: str | None, header_row: int | None
) -> Sheet:
    sheet = await connection.sheet(path, name, header_row)
    if sheet is None and isinstance(connection, OffersFiles):
        sheet = FileSheet(connection, path, name, header_row)
    if sheet is None:
        raise SheetError(f'There is no spreadsheet "{path}".')
    return sheet


class SheetRows(Rows):
    def __init__(self, ctx: Context, sheet: Sheet, path: str) -> None:
        self.ctx, self.sheet, self.path = ctx, sheet, path
        self._seen: Grid | None = None

    async def columns(self) -> list[str] | None:
        self._seen = await self.sheet.read()
        if self._seen is None:
            self.ctx.warn(f'There is no file "{self.path}" yet.')
        return list(self._seen.columns) if self._seen else None

    async def read(self, holding: Sequence[str] = ()) -> list[Row]:
        grid = self._seen or await self.sheet.read() or Grid()
        rows = list(grid.rows.values())
        if waiting := [it for it in grid.columns if any(r[it] == NOT_CALCULATED for r in rows)]:
            self.ctx.warn(
                f"Formulas under {', '.join(waiting)} read {NOT_CALCULATED} until someone opens "
                "and saves the workbook."
            )
        return rows

    async def save(self, rows: list[Row], key: list[str]) -> Saved:
        rows = self.ctx.secrets.mask(to_json(rows, as_shown=True))
        # With a key, doing it again finds the rows that are there.
        saved: Saved = await self._change(
            lambda grid: saving(grid, rows, key), "retry" if key else "ask"
        )
        if self.ctx.run.captures:
            await self.ctx.capture("Rows", {"Spreadsheet": self.path, "Rows": rows[:100]})
        return saved

    async def delete(self, choose: Choose) -> int:
        rows: list[Row] = []

        def plan(grid: Grid) -> tuple[Changes, int]:
            changes = deleting(grid, choose)
            rows.extend(grid.rows[line] for line in changes.deleted[:100])
            return changes, len(changes.deleted)

        deleted: int = await self._change(plan, "retry")
        if self.ctx.run.captures:
            await self.ctx.capture("Deleted rows", {"Spreadsheet": self.path, "Rows": rows})
        return deleted

    async def _change(self, plan: Plan, on_interrupt: OnInterrupt) -> Any:
        ctx = self.ctx
        async with self._lock():
            changes, result = await to_thread.run_sync(plan, await self.sheet.read() or Grid())
            if not changes:
                return ctx.recorded("result") or result  # An interrupted attempt may have done it.
            write = await self.sheet.prepare(changes)
            if not ctx.run.captures:
                ctx.record("result", result)
                await ctx.begin_effect(f'Were the rows saved in "{self.path}"?', on_interrupt)
                if note := await write():
                    ctx.log(note)
            for warning in self.sheet.warnings:
                ctx.warn(f'"{self.path}": {warning}')
            return result

    def _lock(self) -> AbstractAsyncContextManager[None]:
        """By the file's name alone, since several connections and paths may lead to it."""
        if self.ctx.run.captures:
            return nullcontext()
        filename = self.sheet.name.casefold()
        name = hashlib.sha256(filename.encode(errors="replace")).hexdigest()
        return self.ctx.lock(f"sheet {name}", "its turn at a spreadsheet")
