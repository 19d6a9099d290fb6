"""Files in cells. A cell has a row of its own for the same bytes, so it outlives the run."""

from collections.abc import Iterable, Iterator
from typing import Any

from accounts.columns import storable
from accounts.installation import current_settings
from blocks.services.files import is_file
from runs.deletion import delete_uploads
from runs.models import Artifact
from runs.tables.columns import TableError
from runs.uploads import shared_with

IN_A_TABLE = "table"
BATCH = 500


def with_own_files(value: Any) -> Any:
    if is_file(value):
        source = Artifact.objects.filter(pk=storable(str(value["artifact_id"]))).first()
        if source is None:
            raise TableError(f'The file "{value["filename"]}" is no longer stored.')
        own = shared_with(source, artifact_type=IN_A_TABLE, details={})
        own.save(force_insert=True)
        return own.as_file(current_settings().url)
    if isinstance(value, dict):
        return {name: with_own_files(part) for name, part in value.items()}
    return list(map(with_own_files, value)) if isinstance(value, list) else value


def by_content(value: Any) -> Any:
    """`value` with each file as what stays the same when it is fetched or shared again."""
    if is_file(value):
        return [value["filename"], value.get("checksum")]
    if isinstance(value, dict):
        return {name: by_content(part) for name, part in value.items()}
    return list(map(by_content, value)) if isinstance(value, list) else value


def release_files(values: Iterable[Any]) -> None:
    ids = [file_id for value in values for file_id in _file_ids(value)]
    for start in range(0, len(ids), BATCH):
        delete_uploads(
            Artifact.objects.filter(pk__in=ids[start : start + BATCH], artifact_type=IN_A_TABLE)
        )


def _file_ids(value: Any) -> Iterator[str]:
    if is_file(value):
        yield value["artifact_id"]
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _file_ids(part)
