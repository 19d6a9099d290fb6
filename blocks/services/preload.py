"""Imports a slow library without holding up other runs."""

import asyncio
from importlib import import_module

_loaded: set[str] = set()


async def preload(module: str) -> None:
    """After this, an `import` of the module costs nothing."""
    if module not in _loaded:
        await asyncio.to_thread(import_module, module)
        _loaded.add(module)
