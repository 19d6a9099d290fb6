import ast
import asyncio
import re
from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.fields import BlockData, Control, RefersTo, Verbatim
from blocks.language.values import to_json
from blocks.wording import counted

DEFAULT_SECONDS = 300


class Code(Block):
    """Run a few lines of Python in a sandbox. `_` is the result of the block before."""

    spec = Spec(
        "code",
        "Run Python",
        Group.MORE,
        "code",
        position=10,
        starts_with={"code": "return _\n"},
        keywords="script",
    )

    code: Annotated[str, Verbatim(), Control("code")] = Field(
        title="Python", description="What it returns is the result. print() writes to the log."
    )
    parameters: Annotated[list[str], Verbatim(), RefersTo("names")] = Field(
        [],
        title="Earlier data that it uses",
        description="Parameters and earlier blocks, as variables.",
    )

    async def run(self, ctx: Context) -> Any:
        from blocks.services.sandbox.helpers import helpers_for
        from blocks.services.sandbox.page import Browsing
        from blocks.services.sandbox.runner import run_code

        variables = ctx.secrets.reveal(to_json(ctx.handed() | {"_": ctx.scope.last}))
        keys = {each.key for each in ctx.run.workflow.parameters if each.type == "credential"}
        credentials = [key for key in self.parameters if key in keys and variables[key]]
        helpers = helpers_for(ctx, {variables[key]["name"] for key in credentials})
        browsing = Browsing(ctx)
        helpers |= browsing.names
        # Reading the address is not awaited, so it cannot start the browser itself.
        if "page" not in variables and re.search(r"(?<![\w.])page\.url\b", self.code):
            await browsing.start()
        try:
            async with asyncio.timeout(None if self.timeout_seconds else DEFAULT_SECONDS):
                value = await run_code(
                    ctx, self.code, variables, credentials=credentials, helpers=helpers
                )
        except BlockError:
            await browsing.finish()
            raise
        except TimeoutError:
            raise (OutcomeUnknownError if browsing.browser else BlockError)(
                f"The code did not finish within {DEFAULT_SECONDS} seconds.",
                hint="Look for a loop that never ends, or raise timeout_seconds.",
                status="timed_out",
            ) from None
        await browsing.finish()
        return value

    @classmethod
    def uses_browser(cls, data: BlockData) -> bool:
        """Code gets the browser through the names `page` and `download`, unless it sets them."""
        try:
            nodes = ast.walk(ast.parse(str(data.get("code") or "")))
        except (SyntaxError, ValueError, RecursionError):
            return False
        names = [node for node in nodes if isinstance(node, ast.Name)]
        own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        return any(name.id in {"page", "download"} - own for name in names)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return counted(len(str(data.get("code") or "").splitlines()), "line")
