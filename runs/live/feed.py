"""What a browser shows and does, on its way to the pages: through Redis, else through rows."""

import asyncio
import time
from contextlib import suppress
from datetime import timedelta
from functools import cache
from typing import Any

import redis
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from blocks.live_channel import Topic
from runs.engine import database
from runs.models import LiveMessage

SILENT = timedelta(seconds=8)  # A browser that is there sends its view more often than this.
KEPT = timedelta(minutes=2)
DRIVER_POLL_SECONDS, WATCHER_POLL_SECONDS = 0.015, 0.15
REDIS_SECONDS = 5
Message = tuple[int, str, str]  # Its number, its topic and its encrypted content.


class RowFeed:
    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self._messages = LiveMessage.objects.filter(viewing_id=run_id)

    async def send(self, topic: Topic, token: str) -> None:
        await database.write(self._send, topic, token)

    def _send(self, topic: Topic, token: str) -> None:
        # The viewing is gone if the last watcher has left.
        with suppress(IntegrityError), transaction.atomic():
            if topic != "event":
                self._messages.filter(topic=topic).delete()
            LiveMessage.objects.create(viewing_id=self.run_id, topic=topic, encrypted=token)

    def has_view(self) -> bool:
        return self._messages.filter(topic="view", created_at__gt=timezone.now() - SILENT).exists()

    def after(self, number: int, topics: list[str], seconds: float) -> list[Message]:
        newer = self._messages.filter(id__gt=number, topic__in=topics).order_by("id")
        rows = newer.values_list("id", "topic", "encrypted")
        deadline = time.monotonic() + seconds
        while not (found := database.read_now(lambda: [*rows.all()])):
            if time.monotonic() >= deadline:
                break
            time.sleep(DRIVER_POLL_SECONDS if "event" in topics else WATCHER_POLL_SECONDS)
        return found

    def drop_events(self) -> None:
        self._messages.filter(topic="event").delete()


class RedisFeed:
    """A stream for each topic. Without Redis, the picture stands still and the run goes on."""

    def __init__(self, run_id: str) -> None:
        self._redis, self._prefix = _client(settings.REDIS_URL), f"blockwright:live:{run_id}:"

    async def send(self, topic: Topic, token: str) -> None:
        try:
            await asyncio.to_thread(self._send, topic, token)
        except redis.RedisError:
            if topic == "event":  # A recorded step must not be lost in silence.
                raise

    def _send(self, topic: Topic, token: str) -> None:
        seconds, microseconds = self._redis.time()  # One clock, whichever worker sends.
        number, stream = seconds * 10**6 + microseconds, self._prefix + topic
        most = None if topic == "event" else 1
        with self._redis.pipeline() as commands:
            commands.xadd(stream, {"token": token}, f"{number}-0", maxlen=most, approximate=False)
            for lasting in ("picture", "event"):
                commands.expire(self._prefix + lasting, KEPT)
            if topic == "view":
                commands.expire(stream, SILENT)
            commands.execute()

    def has_view(self) -> bool:
        with suppress(redis.RedisError):
            return bool(self._redis.exists(self._prefix + "view"))
        return False

    def after(self, number: int, topics: list[str], seconds: float) -> list[Message]:
        streams: Any = {self._prefix + topic: f"{number}-0" for topic in topics}
        try:
            found: Any = self._redis.xread(streams, block=int(seconds * 1000) or None)
        except redis.RedisError:
            return []
        return sorted(
            (int(entry.partition("-")[0]), stream.removeprefix(self._prefix), fields["token"])
            for stream, entries in found
            for entry, fields in entries
        )

    def drop_events(self) -> None:
        with suppress(redis.RedisError):
            self._redis.delete(self._prefix + "event")


def feed_of(run_id: str) -> RowFeed | RedisFeed:
    return RedisFeed(run_id) if settings.REDIS_URL else RowFeed(run_id)


@cache
def _client(url: str) -> redis.Redis:
    return redis.Redis.from_url(
        url, decode_responses=True, socket_timeout=REDIS_SECONDS, protocol=2
    )
