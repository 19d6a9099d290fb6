"""An MCP server, over streamable HTTP."""

import asyncio
import json
from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from mimetypes import guess_extension
from typing import Any

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from blocks.context import Context, Resource
from blocks.errors import BlockError, OutcomeUnknownError, did_you_mean
from blocks.services.http.client import checked_headers, site_of, web_address
from blocks.services.http.pool import client_for

REPLY_SECONDS = 300
CLOSE_SECONDS = 5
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


class _Session:
    """It lives in a task of its own, since the library must close in the task that opened it."""

    def __init__(self, address: httpx2.URL, http: httpx2.AsyncClient) -> None:
        self.denied = 0  # The library does not tell of a 401 or 403.
        http.event_hooks["response"].append(self._note)
        transport = streamable_http_client(str(address), http_client=http)
        self.client = Client(transport, read_timeout_seconds=REPLY_SECONDS)
        self._settled, self._ending = asyncio.Event(), asyncio.Event()
        self._error: Exception | None = None
        self._task = asyncio.create_task(self._live())

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.denied = response.status_code if response.status_code in (401, 403) else 0

    async def _live(self) -> None:
        try:
            async with self.client:
                self._settled.set()
                await self._ending.wait()
        except Exception as error:
            self._error = error
        finally:
            self._settled.set()

    async def opened(self) -> None:
        await self._settled.wait()
        if self._error:
            raise self._error

    async def is_alive(self) -> bool:
        try:
            await self.opened()
            await self.client.list_tools()
        except Exception:  # Servers forget idle sessions, and restart.
            return False
        return True

    async def close(self) -> None:
        self._ending.set()
        await asyncio.wait([self._task], timeout=CLOSE_SECONDS)
        self._task.cancel()


class Sessions(Resource):
    """One for each server and run, since a server may keep state from one call to the next."""

    def __init__(self) -> None:
        self._open: dict[str, _Session] = {}
        self._lock = asyncio.Lock()

    async def to(self, ctx: Context, address: httpx2.URL, headers: dict[str, str]) -> _Session:
        key = json.dumps([str(address), headers], sort_keys=True)
        async with self._lock:
            if session := self._open.get(key):
                if await session.is_alive():
                    return session
                ctx.log(f"The session with {site_of(address)} had ended, so a new one begins.")
                await session.close()
            http = client_for(ctx.network)
            http.headers.update(checked_headers(headers))
            http.timeout = httpx2.Timeout(REPLY_SECONDS, connect=15)
            self._open[key] = _Session(address, http)
            return self._open[key]

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self._open.values()))


@asynccontextmanager
async def connect(ctx: Context, url: str, headers: dict[str, str]) -> AsyncIterator[Server]:
    address = web_address(url)
    # The connection is checked too, but the library would bury that refusal in its own error.
    await ctx.network.check(address.host, address.port or (80, 443)[address.scheme == "https"])
    session = await ctx.resource(Sessions).to(ctx, address, headers)
    server = Server(session.client, site_of(address))
    try:
        await session.opened()
        yield server
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, BlockError):
            raise error from None
        if session.denied and not server.called:
            message = f"The MCP server {server.site} answered {session.denied}."
            raise BlockError(message, hint="Check the key in its headers.") from None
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
