"""The functions that code can call, beyond Python's own."""

import asyncio
from typing import Any

from blocks.context import Context, File
from blocks.language.dates import to_date
from blocks.language.numbers import format_number, to_number
from blocks.secrets import authenticator
from blocks.services.documents.reader import decoded
from blocks.services.files import files_in


def helpers_for(ctx: Context, credentials: set[str]) -> dict[str, Any]:
    """`credentials` are the names of those that the block was handed."""

    async def read_file(source: Any) -> bytes:
        files = await files_in(ctx, source)
        if len(files) != 1:
            raise ValueError(f"One file is needed, but this holds {len(files)}")
        return await ctx.read_file(files[0])

    async def read_text(source: Any) -> str:
        return (await asyncio.to_thread(decoded, await read_file(source)))[0]

    async def save_file(filename: str, content: str | bytes) -> File:
        if not isinstance(content, str | bytes):
            raise TypeError("save_file takes a name, then text or bytes")
        data = content.encode() if isinstance(content, str) else content
        return await ctx.save_file(str(filename), masked(data))

    def masked(data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        return ctx.secrets.mask(text).encode(errors="surrogateescape")

    async def otp(credential: Any) -> str:
        name = credential if isinstance(credential, str) else credential.attributes["name"]
        if name not in credentials or not (seed := ctx.secrets.credential(name).totp):
            raise ValueError(f'This block was handed no credential "{name}" with a code seed')
        return authenticator(seed).now()

    functions = (read_file, read_text, save_file, otp, to_number, to_date, format_number)
    return {function.__name__: function for function in functions}
