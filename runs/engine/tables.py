"""A built-in table, as one block of a run uses it."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.db import transaction

from accounts.columns import new_id
from accounts.workspaces import inside, within
from blocks.context import Context
from blocks.errors import did_you_mean
from blocks.language.conventions import conventions
from blocks.language.values import to_json
from blocks.rows import Choose, Row, Rows, Saved
from runs.engine import database, leases
from runs.engine.journal import Journal
from runs.models import Table, TableChange
from runs.tables.columns import TableError, columns_of, named_cells, searchable
from runs.tables.saving import Author, changing, save_rows, table_named

T = TypeVar("T")


class BuiltInTable(Rows):
    def __init__(self, name: str, ctx: Context, journal: Journal) -> None:
        self.name, self.ctx, self.journal, self.run = name, ctx, journal, journal.run
        title = f"{ctx.run.workflow.title}, {str(self.run).lower()}"
        self.author = Author(title, self.run.id, ctx.idempotency_key)

    async def columns(self) -> list[str] | None:
        if table := await self._look(table_named, self.name):
            return [column.name for column in columns_of(table)]
        tables = await self._look(lambda: list(Table.objects.values_list("name", flat=True)))
        if near := did_you_mean(self.name, tables, closeness=0.8):
            self.ctx.warn(f'There is no table "{self.name}". {near}')
        return None

    async def read(self, holding: Sequence[str] = ()) -> list[Row]:
        return await self._look(self._read, holding)

    async def save(self, rows: list[Row], key: list[str]) -> Saved:
        rows = self.ctx.secrets.mask(to_json(rows, as_shown=True))
        if self.run.is_test:
            await self.ctx.capture("Rows", {"Table": self.name, "Rows": rows[:100]})
        name = self.ctx.secrets.mask(self.name)
        return await self._change(lambda: save_rows(name, rows, key, self.author))

    async def delete(self, choose: Choose) -> int:
        def work() -> int:
            if not (table := table_named(self.name)):
                return 0
            with changing(table, self.author) as change:
                return change.delete_chosen(choose)

        return await self._change(work)

    async def _look(self, work: Callable[..., T], *args: Any) -> T:
        return await database.read(within, self.run.workspace_id, work, *args)

    def _read(self, holding: Sequence[str]) -> list[Row]:
        if not (table := table_named(self.name)):
            return []
        rows, columns = table.rows.order_by("id"), columns_of(table)
        for text in holding:
            rows = rows.filter(words__contains=searchable(text))
        return [named_cells(columns, cells) for cells in rows.values_list("cells", flat=True)]

    async def _change(self, work: Callable[[], T]) -> T:
        change_id = self.ctx.decide("table change", lambda: new_id("tc"))
        await self.journal.flush()  # That id, and the files that the rows may hold.
        day_first, decimal = self.ctx.run.workflow.day_first, self.ctx.run.workflow.decimal

        def once() -> T:
            with (
                inside(self.run.workspace_id),
                conventions(day_first, decimal),
                transaction.atomic(),
            ):
                leases.fence(self.run)
                if made := TableChange.objects.filter(pk=change_id).first():
                    earlier: T = made.result
                    return earlier
                result = _explained(work)
                TableChange.objects.create(pk=change_id, run_id=self.run.id, result=result)
                transaction.set_rollback(self.run.is_test)
                return result

        result = await self.journal.write_now(once)
        self.ctx.leave_footprint("outside")
        return result


def _explained(work: Callable[[], T]) -> T:
    """The data's fault must fail the block. Any other error makes the run start over."""
    try:
        return work()
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise TableError(f"The rows cannot be kept: {error}") from None
