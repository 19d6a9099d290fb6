"""Files that people hand in. Each belongs to a run or a schedule, and goes with it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from typing import IO, Any

from django.core.files.storage import default_storage
from django.utils import timezone

from accounts.columns import new_id, storable
from accounts.installation import current_settings
from blocks.language.parameters import InputError
from runs import storage
from runs.models import Artifact


class Upload(dict[str, str]):
    """A file that has come with a request. It passes for a file object, but is stored only
    once all else about the request has been accepted."""

    def __init__(self, content: IO[bytes], filename: str | None) -> None:
        super().__init__(artifact_id="", filename=filename or "file")
        self.content = content


def stored_artifact(key: str, file: Mapping[str, Any]) -> Artifact:
    """What the file object in the input `key` stands for. Raises `InputError`."""
    artifact = Artifact.objects.filter(pk=storable(file["artifact_id"])).first()
    if artifact is None:
        raise InputError({key: "That file is not stored here. Upload it again."})
    return artifact


@contextmanager
def taking_files(values: dict[str, Any], keys: list[str], **owner: Any) -> Iterator[list[Artifact]]:
    """Gives `owner` the uploads under `keys`, and puts their file objects in `values`.

    The caller saves the rows with their owner. What it does not save is deleted again.
    """
    rows: list[Artifact] = []
    written: list[str] = []
    try:
        for key in (key for key in keys if isinstance(values.get(key), dict)):
            value = values[key]
            if isinstance(value, Upload):
                artifact = storage.store(
                    value.content, value["filename"], artifact_type="upload", **owner
                )
                written.append(artifact.key)
                rows.append(artifact)
            elif _is_anothers(artifact := stored_artifact(key, value), owner):
                rows.append(artifact := shared_with(artifact, **owner))
            # A trigger's file says where it was found, so that the run can move it.
            origin = {"path": value["path"]} if isinstance(value.get("path"), str) else {}
            values[key] = {**artifact.as_file(current_settings().url), **origin}
        yield rows
    finally:
        for stored in written:
            if not Artifact.objects.filter(key=stored).exists():
                default_storage.delete(stored)


def _is_anothers(artifact: Artifact, owner: dict[str, Any]) -> bool:
    holder = artifact.run_id or artifact.schedule_id
    return (
        artifact.artifact_type == "upload" and holder is not None and holder not in owner.values()
    )


def shared_with(artifact: Artifact, **owner: Any) -> Artifact:
    """Another row for the same bytes, which stay until the last row has gone."""
    shared = copy(artifact)
    fresh = {"id": new_id("a"), "run_id": None, "schedule_id": None, "path": "", "label": ""}
    for name, value in (fresh | {"created_at": timezone.now()} | owner).items():
        setattr(shared, name, value)
    return shared
