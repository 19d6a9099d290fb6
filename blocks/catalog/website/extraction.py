from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from blocks.base import Group, Spec
from blocks.catalog.website.base import DataSchema, Goal, ModelBlock
from blocks.fields import Advanced, BlockData
from blocks.services.browser.fields import Action, OptionalTarget, RequiredTarget, TableTarget
from blocks.services.browser.options import TableOptions

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession


class Extraction(ModelBlock):
    """Read a table, single values, or whatever you describe, from the page."""

    spec = Spec(
        "extraction",
        "Read a table",
        Group.WEBSITE,
        "table",
        position=50,
        starts_with={"table": True, "pages": "all"},
        sample=[{"Number": "INV-2041", "Amount": "£120.00", "Status": "Open"}],
        uses_browser=True,
        is_common=True,
        keywords="scrape extract copy list grid",
    )

    table: TableTarget = Field(
        None, title="Table", description="The page's main table, unless you name another."
    )
    columns: list[str] = Field(
        [], title="It has the columns", description="No table without them is read in its place."
    )
    pages: Literal["all", "first"] | None = Field(
        None, title="Pages", description='"All" follows a pager, "Load more" or scrolling.'
    )
    next_page: Annotated[OptionalTarget, Advanced()] = Field(
        None, title="Next-page link", description="It is followed until it is gone or disabled."
    )
    links: bool = Field(False, title="Also read where links lead")
    fields: dict[str, RequiredTarget] = Field(
        {}, title="Or single values", description="A name for each, and the text beside it."
    )
    data_extraction_goal: Goal = Field(
        None, title="Or describe what to read", description="This needs an AI model."
    )
    data_schema: DataSchema = Field(None, title="Shape of the result", description="A JSON Schema.")
    actions: Annotated[list[Action], Advanced()] = Field([], title="Steps before reading")
    max_pages: Annotated[int, Advanced()] = Field(1000, ge=1, title="Most pages")

    @model_validator(mode="after")
    def _reads_one_way(self) -> Self:
        if (self.table or self.columns) and self.fields:
            raise ValueError("Read either a table or fields. Use a second block for the other.")
        if not (self.table or self.columns or self.fields or self.data_extraction_goal):
            raise ValueError("Say what to read: a table, fields, or a data_extraction_goal.")
        if self.pages == "first" and self.next_page:
            raise ValueError('With "pages: first" no next_page is followed. Remove one of them.')
        return self

    async def work(self, browser: "BlockSession") -> Any:
        from blocks.services.browser import actions, extraction, tables

        await actions.follow(browser, self.actions)
        read = partial(self._read, browser)
        if self.next_page:
            found = await extraction.read_pages(browser, read, self.next_page, self.max_pages)
            if self.table or self.columns:
                await tables.check_last_page(browser, self._table_options, len(found))
        else:
            found = await read()
        if isinstance(found, list | dict):
            unit = "row" if isinstance(found, list) else "value"
            browser.ctx.summarize(f"{len(found):,} {unit}{'s' * (len(found) != 1)}")
        return found

    @property
    def _table_options(self) -> TableOptions:
        pages = "first" if self.next_page else self.pages
        return TableOptions(self.table, self.columns, pages, self.max_pages, self.links)

    async def _read(self, browser: "BlockSession") -> Any:
        from blocks.services.browser import extraction, prompts, tables, targets

        try:
            if self.table or self.columns:
                return await tables.read_table(browser, self._table_options)
            if self.fields:
                return await extraction.read_fields(browser, self.fields)
        except targets.NotFoundError as miss:
            if not self.data_extraction_goal:
                raise
            browser.ctx.log(str(miss))
        if self.pages == "all" and not self.next_page:
            browser.ctx.warn("The model read only this page. Name a next-page link for the others.")
        goal = self.data_extraction_goal or ""
        return await prompts.extract(browser, self.model_options, goal, self.data_schema)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        if isinstance(fields := data.get("fields"), dict) and fields:
            return ", ".join(map(str, fields))
        if data.get("table"):
            is_all = data.get("next_page") or data.get("pages") == "all"
            return "All pages" if is_all else "One page"
        return super().summary(data)

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        is_written = any(data.get(key) for key in ("table", "columns", "fields"))
        return bool(data.get("data_extraction_goal") and not is_written)
