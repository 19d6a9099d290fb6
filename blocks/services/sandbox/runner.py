"""One run of one piece of code."""

import asyncio
import math
from collections.abc import Callable
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

import pydantic_monty as monty

from blocks.context import Context
from blocks.errors import BlockError
from blocks.services.shared import shared

MAX_MEMORY = 512_000_000
MAX_PROCESSES = 32
MAX_HOST_CALLS = 1_000_000
SCRIPT = "code"
VARIABLES = "\0variables"
PRELUDE = """
import asyncio, json, re
from asyncio import sleep
_type = type
def _is_data(value):
    kind = _type(value).__name__
    return kind not in ("module", "type") and "function" not in kind
class _Credential:
    def __init__(self, parts):
        self._parts = parts
        self.name, self.secret_value = parts["name"], parts.get("secret_value")
        self.username, self.password = parts.get("username"), parts.get("password")
    def __getitem__(self, key):
        return self._parts[key]
    async def otp(self):
        return await otp(self.name)
"""
# Reached only by code that does not return. It comes last, so that line numbers stay the user's.
EPILOGUE = f"\n{{{VARIABLES!r}: {{k: v for k, v in locals().items() if _is_data(v)}}}}"


class Interpreters:
    def __init__(self) -> None:
        self._pool: monty.AsyncMonty | None = None
        self._starting = asyncio.Lock()

    async def pool(self) -> monty.AsyncMonty:
        async with self._starting:
            if self._pool is None:
                pool = monty.AsyncMonty(min_processes=0, max_processes=MAX_PROCESSES)
                self._pool = await pool.__aenter__()
        return self._pool

    async def close(self) -> None:
        if self._pool:
            await self._pool.__aexit__(None, None, None)
            # Its threads abort the process if Python exits while they are still finishing.
            await asyncio.sleep(0.05)


class Printer:
    """Gathers what `print` writes into lines."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self.log, self.unfinished = log, ""

    def __call__(self, _stream: str, text: str) -> None:
        *lines, self.unfinished = (self.unfinished[:100_000] + text).split("\n")
        for line in lines:
            self.log(line)


async def run_code(
    ctx: Context,
    code: str,
    variables: dict[str, Any],
    *,
    credentials: list[str],
    helpers: dict[str, Any],
) -> Any:
    """What the code returns, else its own variables. `credentials` names some of `variables`."""
    pool, printer = await shared(Interpreters).pool(), Printer(ctx.log)
    prelude = PRELUDE + "".join(f"{name} = _Credential({name})\n" for name in credentials)
    checkout = pool.checkout(
        script_name=SCRIPT,
        limits={"max_memory": MAX_MEMORY, "max_suspensions": MAX_HOST_CALLS},
        os_policy={"timezone": ctx.run.workflow.timezone, "sleep_system_max": math.inf},
    )
    try:
        async with checkout as session:
            await session.feed_run(prelude, inputs={name: variables[name] for name in credentials})
            value = await session.feed_run(
                code + EPILOGUE,
                inputs={name: v for name, v in variables.items() if name not in credentials},
                external_lookup=helpers,
                print_callback=printer,
            )
    except monty.MontyError as error:
        raise _failure(error, code, ctx) from None
    finally:
        if printer.unfinished:
            ctx.log(printer.unfinished)
    if isinstance(value, dict) and VARIABLES in value:
        value = {
            name: held
            for name, held in value[VARIABLES].items()
            if name not in variables and not name.startswith("_")
        }
    return as_data(value)


def as_data(value: Any) -> Any:
    """What JSON cannot hold becomes a description."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, str | int | Decimal | date | time | timedelta | None):
        return value
    if isinstance(value, dict):
        return {key if isinstance(key, str) else str(key): as_data(v) for key, v in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(as_data, value), key=lambda item: (len(str(item)), str(item)))
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    if isinstance(value, monty.MontyClassProxy):
        return as_data({k: v for k, v in value.attributes.items() if not k.startswith("_")})
    return f"<{len(value)} bytes>" if isinstance(value, bytes) else f"<{type(value).__name__}>"


def _failure(error: monty.MontyError, code: str, ctx: Context) -> BlockError:
    if not isinstance(error, monty.MontySyntaxError | monty.MontyRuntimeError):
        hint = f"It may have needed more than {MAX_MEMORY // 10**6} MB of memory."
        return BlockError(f"The code's interpreter stopped: {error}", hint=hint)
    last = code.rstrip().count("\n") + 1
    frames = error.traceback()
    where = f"Line {min(frames[-1].line, last)}: " if frames else ""
    said, hint = ctx.secrets.mask(error.display("type-msg"))[:2000], ""
    if said.startswith("MemoryError"):
        said = f"The code needs more than the limit of {MAX_MEMORY // 10**6} MB of memory"
    elif said.startswith(("ModuleNotFoundError", "NotImplementedError", "PermissionError")):
        hint = "Code runs in a sandbox with a part of Python and no files; docs/code.md lists it."
    elif said.startswith("NameError"):
        hint = 'Tick what it needs under "Earlier data that it uses" (parameters).'
    is_syntax = isinstance(error, monty.MontySyntaxError)
    return BlockError(f"{where}{said.rstrip('.')}.", hint=hint, retryable=not is_syntax)
