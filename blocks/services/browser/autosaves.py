"""Tells a form that has saved itself as a new record from one that only checks or searches."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from blocks.services.browser.traffic import GATEWAY_ERRORS, MAX_REMEMBERED, Exchange

# The id of a form's own record, as against that of a customer whom it has looked up.
OWN_ID = r"(?:id|pk|uuid|guid|(?:draft|record)[-_]?(?:id|key|token)?)"
ANY_ID = re.compile(rf"{OWN_ID}|.*(_id|Id|ID)|url|location|href")
SAVES = re.compile(r"draft|save|(?<![a-z])create", re.I)
LONGEST_BARE_ID = 80


@dataclass
class FormWatch:
    """The writes that a page has made in the background since it was first typed in."""

    receipt: str  # By which a later run knows the same typing.
    address: str
    ids_before: set[str]
    writes: list[Exchange] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    typed_at: float = 0

    def add(self, exchange: Exchange) -> None:
        is_own = not (exchange.is_page or exchange.is_beacon())
        if exchange.writes and is_own and len(self.writes) < MAX_REMEMBERED:
            self.writes.append(exchange)

    async def has_made_record(self, ids_on_page: set[str]) -> bool:
        for index, write in enumerate(self.writes):
            is_taken = write.has_ended and 0 < write.first_status < 400
            if not is_taken or await write.complaint():
                continue
            told = await _told_by(write) - self.ids_before - _ids_in(write.request.url)
            told -= set(self.values)
            if told & ids_on_page or await self._says_created(write, told):
                return True
            new_ids = told & await _named_ids(write, ANY_ID)
            if any(_updates(later, write, new_ids) for later in self.writes[index + 1 :]):
                return True
        return False

    def awaits_reply(self) -> bool:
        waiting = (write for write in self.writes if not write.has_ended)
        return any(write.carries(self.values) or _is_called_save(write) for write in waiting)

    def has_unanswered_save(self) -> bool:
        return any(
            (not write.first_status or write.first_status in GATEWAY_ERRORS)
            and not (write.never_left or "ERR_ABORTED" in write.failure)
            and (_is_called_save(write) or write.request.url == self.address)
            for write in self.writes
        )

    async def _says_created(self, write: Exchange, told: set[str]) -> bool:
        """Some servers answer every POST with 201, a search's too."""
        own_ids = told & await _named_ids(write, re.compile(OWN_ID, re.I))
        has_new_id = any(not _names_own_id(write, it) for it in own_ids)
        if write.first_status != 201:
            return has_new_id and _is_called_save(write)
        if _is_called_save(write) or (write.reply and "location" in write.reply.headers):
            return True
        return write.carries(self.values) and (has_new_id or not await write.text())


def record_ids(addresses: list[str], hidden_fields: list[tuple[str, str]]) -> set[str]:
    """What may name the record that a page is editing."""
    ids: set[str] = set()
    named = list(hidden_fields)
    for parts in map(urlsplit, addresses):
        ids |= _ids_in(f"{parts.path} {parts.fragment.partition('?')[0]}")
        named += parse_qsl(parts.query)
    own_name = re.compile(rf"(.*[\[.])?{OWN_ID}\]?", re.I)
    return ids | {it for name, value in named if own_name.fullmatch(name) for it in _ids_in(value)}


def _ids_in(text: str) -> set[str]:
    without_hosts = re.sub(r"https?://[^/\s]+", "", text)
    words = re.findall(r"[\w-]+", without_hosts)
    return {word for word in words if len(word) > 15 or re.search(r"\d", word)}


async def _told_by(write: Exchange) -> set[str]:
    assert write.reply is not None
    headers = write.reply.headers
    places = [value for name, value in headers.items() if re.search("location|url", name)]
    text = await write.text()
    said = [value for _, value in _single_values(text)] if _is_json(text) else [text]
    return _ids_in(" ".join([write.reply.url, *places, *said]))


async def _named_ids(write: Exchange, names: re.Pattern[str]) -> set[str]:
    text = await write.text()
    if len(text) < LONGEST_BARE_ID and re.fullmatch(r'"?[\w-]+"?\s*', text):
        return _ids_in(text)
    pairs = _single_values(text) if _is_json(text) else []
    return _ids_in(" ".join(value for name, value in pairs if names.fullmatch(name)))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _single_values(text: str) -> list[tuple[str, str]]:
    """A JSON text's values with their names. Lists are left out: they hold what a search found."""
    found, waiting = [], [("", json.loads(text))]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, str | int):
            found.append((name, str(value)))
    return found


def _updates(later: Exchange, first: Exchange, ids: set[str]) -> bool:
    is_below = later.place.partition(" ")[2].startswith(first.place.partition(" ")[2])
    is_update = is_below or later.request.method in ("PUT", "PATCH") or _is_called_save(later)
    in_path = ids & _ids_in(urlsplit(later.request.url).path)
    in_body = any(_names_own_id(later, it) and not _names_own_id(first, it) for it in ids)
    return is_update and bool(in_path or in_body)


def _names_own_id(write: Exchange, value: str) -> bool:
    pair = rf"(?<![\w-]){OWN_ID}\W{{1,8}}{re.escape(value)}(?![\w-])"
    return bool(re.search(pair, f"{write.request.url} {write.sent}", re.I))


def _is_called_save(write: Exchange) -> bool:
    return bool(SAVES.search(urlsplit(write.request.url).path.rstrip("/").rpartition("/")[2]))
