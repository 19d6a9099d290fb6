"""An MCP server, over streamable HTTP."""

import json
from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from mimetypes import guess_extension
from typing import Any

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from blocks.context import Context
from blocks.errors import BlockError, OutcomeUnknownError, did_you_mean
from blocks.services.http.client import checked_headers, site_of, web_address
from blocks.services.http.pool import client_for

REPLY_SECONDS = 300
MAX_TOOL_PAGES = 50
# The server turned the request down, so the tool did nothing.
REFUSALS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND, types.INVALID_REQUEST)


class Server:
    def __init__(self, client: Client, site: str) -> None:
        self.client, self.site = client, site
        self.called = False

    async def tools(self) -> dict[str, types.Tool]:
        found: dict[str, types.Tool] = {}
        cursor = None
        for _ in range(MAX_TOOL_PAGES):
            page = await self.client.list_tools(cursor=cursor)
            found |= {tool.name: tool for tool in page.tools}
            if not (cursor := page.next_cursor):
                break
        return found

    async def tool(self, name: str) -> types.Tool:
        tools = await self.tools()
        if name not in tools:
            hint = did_you_mean(name, tools) or f"Its tools are: {', '.join(list(tools)[:30])}."
            raise BlockError(f'{self.site} has no tool "{name}".', hint=hint, retryable=False)
        return tools[name]

    async def call(self, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
        self.called = True
        return await self.client.call_tool(name, arguments)


@asynccontextmanager
async def connect(ctx: Context, url: str, headers: dict[str, str]) -> AsyncIterator[Server]:
    address, http = web_address(url), client_for(ctx.network)
    # The connection is checked too, but the library would bury that refusal in its own error.
    await ctx.network.resolve(address.host, address.port or (80, 443)[address.scheme == "https"])
    http.headers.update(checked_headers(headers))
    http.timeout = httpx2.Timeout(REPLY_SECONDS, connect=15)
    transport = streamable_http_client(str(address), http_client=http)
    server = Server(Client(transport, read_timeout_seconds=REPLY_SECONDS), site_of(address))
    try:
        async with server.client:
            yield server
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, BlockError):
            raise error from None
        reason = (str(error) or type(error).__name__).rstrip(".")[:300]
        if server.called and not (isinstance(error, MCPError) and error.code in REFUSALS):
            raise OutcomeUnknownError(f"{server.site} gave no result: {reason}.") from None
        hint = "" if server.called else "Check its address, which often ends in /mcp, and its key."
        raise BlockError(f"The MCP server {server.site} failed: {reason}.", hint=hint) from None


def text_of(result: types.CallToolResult) -> str:
    return "\n".join(part.text for part in result.content if isinstance(part, types.TextContent))


async def value_of(ctx: Context, result: types.CallToolResult) -> Any:
    """Its structured content, else its text and files."""
    if (structured := result.structured_content) is not None:
        # The SDKs wrap a result that is not an object.
        is_wrapped = isinstance(structured, dict) and list(structured) == ["result"]
        return structured["result"] if is_wrapped else structured
    values = [await _part(ctx, part) for part in result.content]
    return values[0] if len(values) == 1 else values or None


async def _part(ctx: Context, part: types.ContentBlock) -> Any:
    if isinstance(part, types.TextContent):
        with suppress(ValueError):
            if part.text.startswith(("{", "[")):
                return json.loads(part.text, parse_constant=str)
        return part.text
    if isinstance(part, types.ImageContent | types.AudioContent):
        name = part.type + (guess_extension(part.mime_type) or "")
        return await ctx.save_file(name, b64decode(part.data))
    return part.model_dump(mode="json", exclude_none=True)
