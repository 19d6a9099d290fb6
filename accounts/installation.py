"""The installation's settings: what the Settings page stored, unless a variable says otherwise."""

import os
from dataclasses import fields
from functools import lru_cache

from accounts import sql
from accounts.encryption import decrypt, encrypt
from accounts.models import Setting
from blocks.context import Settings

DEFAULT_URL = "http://127.0.0.1:8000"
_decrypted = lru_cache(32)(decrypt)


def variable_for(name: str) -> str:
    return f"BLOCKWRIGHT_{name.upper()}"


def read_settings(*names: str) -> dict[str, str]:
    stored = dict(sql.values(Setting, "name", "encrypted"))
    return {
        name: os.environ.get(variable_for(name))
        or (_decrypted(stored[name]) if name in stored else "")
        for name in names
    }


def current_settings() -> Settings:
    """Those that blocks need."""
    values = read_settings(*(field.name for field in fields(Settings)))
    return Settings(**values | {"url": (values["url"] or DEFAULT_URL).rstrip("/")})


def store_setting(name: str, value: str) -> None:
    Setting.objects.update_or_create(name=name, defaults={"encrypted": encrypt(value)})
