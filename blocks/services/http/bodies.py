"""A block's `body` as a request's, and a reply's body as a value."""

import json
from mimetypes import guess_type
from typing import Any

from blocks.context import Context
from blocks.errors import BlockError
from blocks.language.rules import field_of
from blocks.language.values import dumps, kind_of, to_text
from blocks.services.files import files_in
from blocks.services.http.client import Reply

FORM = "application/x-www-form-urlencoded"
BINARY_TYPES = ("application/pdf", "application/zip", "image/", "audio/", "video/")


def as_fields(values: dict[str, Any]) -> dict[str, Any]:
    """For a query or a form: a list repeats its name, and null leaves it out."""
    return {
        name: [to_text(part) for part in value] if isinstance(value, list) else to_text(value)
        for name, value in values.items()
        if value is not None
    }


async def encode(
    ctx: Context, body: Any, files: dict[str, Any], content_type: str
) -> tuple[dict[str, Any], str]:
    """The arguments for `fetch`, and the Content-Type to send. Empty leaves that to httpx."""
    if files or content_type == "multipart/form-data":
        return {"files": await _parts(ctx, body, files)}, ""
    if body is None:
        return {}, content_type
    if isinstance(body, str):
        if "json" in content_type:
            _require_json(body)
        elif content_type.startswith(FORM):
            body = ctx.secrets.encoded_in(body)
        default = "application/json" if _is_json_text(body) else "text/plain; charset=utf-8"
        return {"content": body.encode()}, content_type or default
    if not content_type or "json" in content_type:
        content = dumps(body, ascii_only=False).encode()
        return {"content": content}, content_type or "application/json"
    return {"data": _form(body)}, content_type or FORM


def _is_json_text(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    _require_json(text)
    return True


def _require_json(text: str) -> None:
    try:
        json.loads(text)
    except ValueError as error:
        raise BlockError(
            f"The body is not valid JSON: {error}.",
            hint="Write it as fields and values, so that quotes in the data cannot break it. "
            "To send it as it is, set a Content-Type such as text/plain.",
            retryable=False,
        ) from None


def _form(body: Any) -> dict[str, Any]:
    if not isinstance(body, dict | None):
        message = f"A form's body is fields and values, but this one is {kind_of(body)}."
        raise BlockError(message, retryable=False)
    return as_fields(body or {})


async def _parts(ctx: Context, body: Any, files: dict[str, Any]) -> list[tuple[str, Any]]:
    parts: list[tuple[str, Any]] = [
        (name, (None, text))
        for name, value in _form(body).items()
        for text in (value if isinstance(value, list) else [value])
    ]
    for name, source in files.items():
        found = await files_in(ctx, source)
        if not found:
            raise BlockError(f'There is no file to send as "{name}".')
        for file in found:
            media_type = guess_type(file["filename"])[0] or "application/octet-stream"
            parts.append((name, (file["filename"], await ctx.read_file(file), media_type)))
    return parts


async def decode(ctx: Context, reply: Reply) -> Any:
    """JSON if it is served as that, a file if it is not text, else text."""
    is_binary = b"\0" in reply.content[:8000] and "16" not in reply.charset
    if reply.ok and reply.content and (is_binary or reply.media_type.startswith(BINARY_TYPES)):
        return await ctx.save_file(reply.filename, reply.content)
    if "json" in reply.media_type and reply.content:
        try:
            return reply.json()
        except ValueError:
            ctx.log("The reply says that it is JSON, but is not. It is kept as text.")
    return reply.text


def protect_paths(ctx: Context, body: Any, paths: list[str]) -> None:
    """Put placeholders in place of the values at `paths`."""
    problems = []
    for path in paths:
        try:
            value = field_of(body, path)
        except BlockError as error:
            problems.append(str(error))
            continue
        if isinstance(value, dict | list) or value in (None, ""):
            problems.append(f'"{path}" is {kind_of(value or None)}, and a secret is text.')
            continue
        above, _, key = ("", "", path) if path in body else path.rpartition(".")
        holder = field_of(body, above)
        holder[int(key) if isinstance(holder, list) else key] = ctx.secrets.protect(to_text(value))
    if problems:
        raise BlockError(f"secret_response_paths: {' '.join(problems)}", retryable=False)
