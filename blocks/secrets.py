"""Stands placeholders in for a run's secrets, and swaps them back where that is allowed."""

import base64
import html
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from secrets import token_hex
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, urlsplit

import pyotp

from blocks.errors import BlockError, not_in_workspace

PLACEHOLDER = re.compile(r"placeholder_[0-9a-f]{20}_(?:password|totp|secret)")
SHORTEST_MASKED = 4  # Masking anything shorter would garble ordinary text.
NOT_IN_FILE_NAMES = '"*/:<>?\\|~'
T = TypeVar("T")


@dataclass(frozen=True)
class Credential:
    name: str
    username: str = ""
    password: str = ""
    totp: str = ""  # The seed, or an otpauth:// address.
    secret_value: str = ""
    sites: tuple[str, ...] = ()
    certificate: str = ""  # A client certificate with its private key, as PEM.
    type: str = ""  # A connection's. It has none of the above, but these:
    fields: dict[str, Any] = field(default_factory=dict)
    hidden: tuple[str, ...] = ()  # Its secrets and tokens.


def authenticator(seed: str) -> pyotp.TOTP:
    """Raises ValueError if `seed` is neither a base 32 key nor an otpauth:// address."""
    is_address = seed.startswith("otpauth:")
    codes = pyotp.parse_uri(seed) if is_address else pyotp.TOTP(re.sub(r"[\s-]", "", seed))
    if not isinstance(codes, pyotp.TOTP):
        raise ValueError("not a time-based code")
    codes.byte_secret()
    return codes


class Secrets:
    def __init__(
        self,
        saved: dict[str, Any],
        find: Callable[[str], Credential | None],
        names: Callable[[], list[str]],
    ) -> None:
        """`saved` is kept with the run. It holds no value of a stored credential, so a resumed
        or retried run uses the password of today."""
        self._find, self.names = find, names
        self._tokens: dict[str, str] = saved.setdefault("tokens", {})  # By credential.
        self._own: dict[str, str] = saved.setdefault("values", {})  # By placeholder.
        self._first_sites: dict[str, str] = saved.setdefault("sites", {})
        self._credentials: dict[str, Credential] = {}
        self._values: dict[str, str] = {}
        self._owners: dict[str, str] = {}
        self._masked: dict[str, str] = {}  # Each text to hide, with its placeholder.
        self._mask: Callable[[str], str] | None = None
        self._stems: set[str] = set()  # A part of each that every spelling leaves as it is.
        for placeholder, value in self._own.items():
            self._add(placeholder, value)
        for name in list(self._tokens):
            self._load(name)

    def credential(self, name: str) -> Credential:
        """A stored credential with its real values, which are masked from now on."""
        found = self._credentials.get(name) or self._load(name)
        if found is None:
            raise BlockError(not_in_workspace("credential", name, self.names()), retryable=False)
        return found

    def placeholders(self, name: str) -> dict[str, str]:
        """A credential as expressions see it."""
        credential = self.credential(name)
        if credential.type:
            return {"name": name, "type": credential.type}
        if credential.secret_value:
            return {"name": name, "secret_value": self._placeholder(name, "secret")}
        shown = {"name": name, "username": credential.username}
        shown["password"] = self._placeholder(name, "password")
        return shown | ({"totp": self._placeholder(name, "totp")} if credential.totp else {})

    def protect(self, value: str) -> str:
        """Treat a value that came up in this run as a secret, and give its placeholder."""
        if value in self._masked or PLACEHOLDER.fullmatch(value):
            return self._masked.get(value, value)
        placeholder = f"placeholder_{token_hex(10)}_secret"
        self._own[placeholder] = value
        self._add(placeholder, value)
        return placeholder

    def hide(self, name: str, value: str) -> None:
        """Mask a secret of the connection `name`. Its placeholder never turns back into it."""
        self.credential(name)
        if len(value) >= SHORTEST_MASKED and value not in self._masked:
            self._hide(value, self._placeholder(name, "secret"))

    def adopt(self, saved: dict[str, Any]) -> None:
        """Take over the placeholders that a child run made, which its result may hold."""
        for placeholder, value in saved.get("values", {}).items():
            self._own[placeholder] = value
            self._add(placeholder, value)
        for name, token in saved.get("tokens", {}).items():
            self._tokens.setdefault(name, token)
            self._load(name)

    def behind(self, value: Any) -> dict[str, dict[str, str]]:
        """What each placeholder in `value` stands for, so that a later run can `renew` it."""
        found = {}
        for placeholder in PLACEHOLDER.findall(json.dumps(value)):
            if placeholder in self._owners:
                found[placeholder] = {"credential": self._owners[placeholder]}
            elif placeholder in self._own:
                found[placeholder] = {"value": self._own[placeholder]}
        return found

    def renew(self, value: T, behind: dict[str, dict[str, str]]) -> T:
        """`value` from another run, with this run's placeholders."""

        def renewed(match: re.Match[str]) -> str:
            source = behind.get(match[0])
            if source is None:
                raise BlockError(
                    "It holds a secret of an earlier run, which was not kept.",
                    hint="Forget it under What it remembers, and store it again.",
                    retryable=False,
                )
            if "value" in source:
                return self.protect(source["value"])
            self.credential(source["credential"])
            return self._placeholder(source["credential"], match[0].rpartition("_")[2])

        return _map_text(value, lambda text: PLACEHOLDER.sub(renewed, text))

    def reveal(self, value: T) -> T:
        """`value` with real secrets. A one-time-code placeholder becomes the current code."""
        if not self._values:
            return value
        return _map_text(value, lambda text: PLACEHOLDER.sub(self._real, text))

    def reveal_on(self, url: str, text: str) -> str:
        """`text` with real secrets, to be typed at `url`. Each must belong to that site."""
        for placeholder in PLACEHOLDER.findall(text):
            if placeholder in self._owners:
                self.use_on(url, self._owners[placeholder])
        return self.reveal(text)

    def send_to(self, url: str, value: Any) -> None:
        """Refuse to send a password that `value` holds off its credential's sites."""
        if any(credential.password for credential in self._credentials.values()):
            for placeholder in PLACEHOLDER.findall(json.dumps(self.mask(value))):
                if placeholder in self._owners and not placeholder.endswith("_secret"):
                    self.use_on(url, self._owners[placeholder])

    def encoded_in(self, query: str) -> str:
        """A query or form in which each secret that stands as a value arrives whole."""
        for value in sorted(self._masked, key=len, reverse=True):
            query = query.replace(f"={value}", f"={quote(value, safe='')}")
        return query

    def use_on(self, url: str, name: str) -> None:
        """Refuse a credential off its sites. One with no sites is tied to this first one."""
        site = urlsplit(url).netloc.rpartition("@")[2]
        sites = self.credential(name).sites or (self._first_sites.setdefault(name, site),)
        if not any(same_site(url, allowed) for allowed in sites):
            raise BlockError(
                f'The credential "{name}" is for {", ".join(sites)}, and not for {site}.',
                hint="If that is right, add the site to the credential on the Credentials page.",
                retryable=False,
            )

    def appear_in(self, json_text: str) -> bool:
        """Whether JSON text may hold a secret. This is much quicker than masking."""
        return any(stem in json_text for stem in self._stems)

    def mask(self, value: T) -> T:
        """`value` with placeholders for the secrets that this run has touched."""
        if not self._masked:
            return value
        self._mask = self._mask or _masker(self._masked)
        return _map_text(value, self._mask)

    def _load(self, name: str) -> Credential | None:
        credential = self._find(name)
        if credential is None:
            return None
        self._credentials[name] = credential
        self._tokens.setdefault(name, token_hex(10))
        parts = {"password": credential.password, "totp": credential.totp}
        for part, value in (parts | {"secret": credential.secret_value}).items():
            self._owners[self._placeholder(name, part)] = name
            self._add(self._placeholder(name, part), value)
        if credential.password:
            basic = _in_base_64(f"{credential.username}:{credential.password}")
            self._hide(basic, self._placeholder(name, "password"))
        for value in credential.hidden:
            self.hide(name, value)
        return credential

    def _placeholder(self, name: str, part: str) -> str:
        return f"placeholder_{self._tokens[name]}_{part}"

    def _add(self, placeholder: str, value: str) -> None:
        self._values[placeholder] = value
        if len(value) >= SHORTEST_MASKED:
            self._hide(value, placeholder)
            self._hide(_in_base_64(value), placeholder)

    def _hide(self, text: str, placeholder: str) -> None:
        self._masked[text], self._mask = placeholder, None
        self._stems.add(max(re.split(r"[^A-Za-z0-9]", text), key=len))

    def _real(self, match: re.Match[str]) -> str:
        value = self._values.get(match[0], match[0])
        is_seed = value and value != match[0] and match[0].endswith("_totp")
        return authenticator(value).now() if is_seed else value


def _in_base_64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _masker(placeholders: dict[str, str]) -> Callable[[str], str]:
    texts = sorted(placeholders, key=len, reverse=True)
    # Placeholders match first, so that a secret such as "pass" cannot break one. The empty
    # groups tell which text matched, and stand last because `re` is quicker that way.
    spelt = ("".join(map(_spellings, text)) + "()" for text in texts)
    pattern = re.compile("|".join([PLACEHOLDER.pattern, *spelt]))

    def replacement(found: re.Match[str]) -> str:
        return placeholders[texts[found.lastindex - 1]] if found.lastindex else found[0]

    return lambda text: pattern.sub(replacement, text)


@cache
def _spellings(character: str) -> str:
    """A pattern for it in an address, HTML, JSON or a file's name. No two encoders agree."""
    if character.isascii() and character.isalnum():
        return character
    code, percent = ord(character), "".join(f"%{byte:02X}" for byte in character.encode())
    forms = {character, percent, percent.lower(), quote_plus(character), html.escape(character)}
    forms |= {f"&#{code};", f"&#{code:03};", f"&#x{code:x};", f"&#x{code:X};"}
    forms |= {f"\\{character}", f"\\u{code:04x}", f"\\u{code:04X}"}
    misread = character.encode().decode("latin-1")  # As servers read a header.
    forms |= {json.dumps(text)[1:-1] for text in (character, misread)}
    forms |= {misread, repr(character)[1:-1]}
    forms |= {"_"} if character in NOT_IN_FILE_NAMES else set()
    choices = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    # JSON is often sent inside JSON, and an address inside an address.
    nested = choices.replace(r"\\", r"\\{1,7}").replace("%", "%(?:25)?")
    return f"(?:{nested})"


def checked_sites(sites: list[str]) -> list[str]:
    for site in sites:
        try:
            parts = urlsplit(site if "://" in site else f"//{site}")
            if not parts.hostname or " " in site or parts.port == 0:
                raise ValueError(site)
        except ValueError:
            raise ValueError(f'"{site}" is not a site like portal.example.com.') from None
    return sites


def same_site(url: str, site: str) -> bool:
    """A site covers its subdomains, and every port unless it names one."""
    page, allowed = urlsplit(url), urlsplit(site if "://" in site else f"//{site}")
    host = (allowed.hostname or "").removeprefix("*.")
    port = page.port or {"http": 80, "https": 443}.get(page.scheme)
    return bool(host) and f".{page.hostname}".endswith(f".{host}") and allowed.port in (None, port)


def _map_text(value: T, change: Callable[[str], str]) -> T:
    def walk(part: Any) -> Any:
        if isinstance(part, str):
            return change(part)
        if isinstance(part, dict):
            return {walk(key): walk(item) for key, item in part.items()}
        return [walk(item) for item in part] if isinstance(part, list | tuple) else part

    changed: T = walk(value)
    return changed
