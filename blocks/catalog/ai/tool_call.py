from typing import Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, SeesSecrets
from blocks.services.preload import preload

MONTH = 31 * 24 * 3600


class ToolCall(Block):
    """Call a tool of an MCP server. With no server, wait for whoever started the run to do it."""

    spec = Spec("tool_call", "Call a tool", Group.MORE, "wrench", position=20)

    mcp_url: Annotated[str | None, SeesSecrets()] = Field(None, title="MCP server's address")
    tool: str = Field(title="Tool")
    arguments: dict[str, Any] = Field({}, title="Arguments")
    headers: Annotated[dict[str, str], SeesSecrets(), Advanced()] = Field(
        {}, title="Headers for the server", description="Such as Authorization."
    )
    fail_on_error: Annotated[bool, Advanced()] = Field(
        True, title="Fail if the tool reports an error", description="Else the result is {error}."
    )

    @property
    def times_itself(self) -> bool:  # type: ignore[override]
        return not self.mcp_url

    async def run(self, ctx: Context) -> Any:
        if not self.mcp_url:
            return await self._ask_the_caller(ctx)
        await preload("blocks.services.llm.mcp")
        from blocks.services.llm import mcp

        async with mcp.connect(ctx, self.mcp_url, self.headers) as server:
            hints = (await server.tool(self.tool)).annotations
            if ctx.run.captures and not (hints and hints.read_only_hint):
                shown = {"Server": server.site, "Tool": self.tool, "Arguments": self.arguments}
                await ctx.capture("Tool call", shown)
                return None
            await ctx.begin_effect(f'Did the tool "{self.tool}" of {server.site} run?', "ask")
            result = await server.call(self.tool, self.arguments)
        if not result.is_error:
            return await mcp.value_of(ctx, result)
        output = {"error": ctx.secrets.mask(mcp.text_of(result))}
        if self.fail_on_error:
            message = f'The tool "{self.tool}" reported an error: {output["error"][:500]}'
            raise BlockError(message, output=output)
        return output

    async def _ask_the_caller(self, ctx: Context) -> Any:
        call = {"name": self.tool, "arguments": self.arguments}
        info = {"id": ctx.idempotency_key, "type": "function", "function": call}
        form = {"question": f'What is the result of the tool "{self.tool}"?'}
        request = await ctx.open_request("tool", info, self.timeout_seconds or MONTH, form=form)
        answer = await ctx.answer_to(request)
        if answer is None:
            raise BlockError("The tool's result did not come in time.", status="timed_out")
        return answer["data"]

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return str(data.get("tool") or "")
