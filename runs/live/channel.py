"""The worker's end of the line."""

import asyncio
from collections.abc import Iterator
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

from django.db import transaction
from django.utils import timezone

from accounts.audit import audit
from accounts.columns import storable
from accounts.credentials import CredentialValues, opened, save_credential
from accounts.encryption import decrypt, encrypt
from accounts.models import StoredCredential
from accounts.workspaces import within
from blocks.live_channel import ControlRequest, Gesture, Topic
from runs.engine import database
from runs.live.feed import feed_of
from runs.live.viewer_sessions import ABANDONED, UNWATCHED
from runs.models import LiveMessage, Run, Viewing

_lines: "WeakValueDictionary[str, RunChannel]" = WeakValueDictionary()


def channel_of(run_id: str) -> "RunChannel":
    """All of a run's blocks share one, since it knows which gestures have been taken."""
    return _lines.get(run_id) or _lines.setdefault(run_id, RunChannel(run_id))


class RunChannel:
    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self._viewing = Viewing.objects.filter(pk=run_id)
        self._messages = LiveMessage.objects.filter(viewing_id=run_id)
        self._sending = asyncio.Lock()
        self._taken: list[int] = []

    async def is_watched(self) -> bool:
        watched = self._viewing.filter(watched_at__gt=timezone.now() - UNWATCHED)
        return await database.read(watched.exists)

    async def control_request(self) -> ControlRequest | None:
        driven = self._viewing.filter(driven_at__gt=timezone.now() - ABANDONED)
        wish = await database.read(driven.exclude(driver=None).values_list("wish", flat=True).first)
        return ControlRequest.model_validate(wish) if wish else None

    async def gestures(self) -> list[Gesture]:
        waiting = self._messages.filter(topic="gestures").order_by("id")
        new = waiting.exclude(id__in=self._taken).values_list("id", "encrypted")
        found: dict[int, str] = await database.read(dict, new)
        self._taken += found
        if self._taken and not found:  # In a lull, so that no click waits for the disk.
            await database.write(waiting.filter(id__in=self._taken).delete)
            self._taken = []
        return [Gesture.model_validate(it) for token in found.values() for it in decrypt(token)]

    async def send(self, topic: Topic, content: Any) -> None:
        # Pages ask for what follows the last id they saw, so ids must commit in order.
        async with self._sending:
            await feed_of(self.run_id).send(topic, encrypt(content))

    async def end_take_over(self) -> None:
        await database.write(self._end_take_over)

    @transaction.atomic
    def _end_take_over(self) -> None:
        viewing = self._viewing.first()
        # Someone who records keeps the browser, also after helping an earlier block.
        if viewing and viewing.wish and viewing.wish["mode"] == "take_over":
            self._viewing.update(driver=None, wish=None)
            self._messages.filter(topic="gestures").delete()
            feed_of(self.run_id).drop_events()

    async def keep_credential(self, name: str, sites: list[str], **values: str) -> str:
        wanted = CredentialValues(sites=sites, **values)
        run = await database.read(Run.objects.filter(pk=self.run_id).only("workspace").get)
        stem = storable(name)[:150]
        return await database.write(within, run.workspace_id, self._keep_credential, stem, wanted)

    @transaction.atomic
    def _keep_credential(self, stem: str, wanted: CredentialValues) -> str:
        """One that other workflows may use is never overwritten."""
        for name in _names_like(stem):
            stored = StoredCredential.objects.filter(name=name).first()
            if stored is None:
                save_credential(name, wanted)
                audit(self._viewing.get().driver, "Recorded a credential", name)
                break
            known = opened(stored)
            parts = ("username", "password", "secret_value")
            is_same = all(getattr(known, part) == getattr(wanted, part) for part in parts)
            if is_same and set(wanted.sites) <= set(known.sites):
                break
        return name


def _names_like(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem} {number}" for number in count(2))
