"""Stores once what a loop's rows have in common.

A list in `state` that grows by a row in each item would otherwise be written whole each time.
When a block's text begins as its last one did, that beginning goes into a stream, and the row
holds a pointer into the stream with the rest.
"""

import copy
from dataclasses import dataclass
from secrets import token_hex

from runs.models import Segment
from runs.storage import STREAM_POINTER

SHORTEST = 1000  # Of a text, and of a segment.
LONGEST_REST = 16_000
MOST_STREAMS = 200


@dataclass(frozen=True)
class Stream:
    id: str
    length: int  # Of what is stored.
    last: str  # The last text, which begins with what is stored.


class Streams:
    """A run's streams. A batch works on a copy, which counts only once it is committed."""

    def __init__(self, run_id: str) -> None:
        self.run_id = run_id
        self.new_segments: list[Segment] = []
        self._streams: dict[tuple[str, ...], Stream] = {}

    def for_batch(self) -> "Streams":
        batch = copy.copy(self)
        batch.new_segments, batch._streams = [], dict(self._streams)
        return batch

    def shortened(self, text: str, *kind: str) -> str:
        """`text`, or a pointer with its end. Only texts of one `kind` are compared."""
        if len(text) < SHORTEST or (
            kind not in self._streams and len(self._streams) > MOST_STREAMS
        ):
            return text
        stream = self._streams.get(kind)
        shared = _shared_length(stream.last, text) if stream else 0
        if stream is None or shared < max(stream.length, SHORTEST):
            self._streams[kind] = Stream(token_hex(12), 0, text)
            return text
        length = stream.length
        if shared - length >= SHORTEST:
            # The very end of what they share may be a bracket, which the next text has later.
            end = shared - 100
            self.new_segments.append(
                Segment(run_id=self.run_id, stream=stream.id, start=length, text=text[length:end])
            )
            length = end
        self._streams[kind] = Stream(stream.id, length, text)
        if len(text) - length > LONGEST_REST:
            return text
        return f"{STREAM_POINTER}{stream.id} {length} {text[length:]}"


def _shared_length(one: str, other: str) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if other.startswith(one[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low
