"""A workspace's published workflows as a folder of files, and back."""

import re
from typing import Literal
from unicodedata import normalize

from django.db import transaction
from pydantic import BaseModel, Field

from accounts.columns import storable
from accounts.workspaces import current_workspace_id
from blocks.language.parameters import InputError
from blocks.loader import Loaded, load
from builder.editor.checklist import missing_names
from builder.editor.document import Document
from builder.models import Workflow
from builder.publishing import consequences, lock_names, publish

KEY = re.compile(r'[^.\x00-\x1f/\\:*?"<>|][^\x00-\x1f/\\:*?"<>|]{0,199}')


class WorkflowFile(BaseModel):
    key: str = Field(description="The file's name without its ending.")
    yaml_definition: str


class Pushed(BaseModel):
    key: str
    change: Literal["created", "updated", "unchanged"]
    workflow_id: str | None = Field(description="Null for one that a dry run would create.")
    version: int | None
    notices: list[str]


def plain(source: str) -> str:
    """Git and editors on Windows change these, and mean nothing by it."""
    return source.removeprefix("\ufeff").replace("\r\n", "\n")


def pull() -> list[WorkflowFile]:
    published = Workflow.objects.exclude(live=None).order_by("key")
    return [
        WorkflowFile(key=key, yaml_definition=source)
        for key, source in published.values_list("key", "live__source")
    ]


def push(files: list[WorkflowFile], by: str, *, dry_run: bool) -> list[Pushed]:
    """Raises `InputError`, with all that is wrong, before anything is published."""
    loaded = _loaded(files)
    with transaction.atomic():
        lock_names(current_workspace_id())
        targets = _targets(loaded)
        pushed = [_push(key, it, targets.get(key), by) for key, it in loaded.items()]
        for it in pushed:  # Only now, since one file may name another.
            it.notices += [entry.text for entry in missing_names(Document(loaded[it.key].source))]
        transaction.set_rollback(dry_run)
    for it in pushed:
        if dry_run and it.change == "created":
            it.workflow_id = None
    return pushed


def _loaded(files: list[WorkflowFile]) -> dict[str, Loaded]:
    loaded: dict[str, Loaded] = {}
    problems = {}
    for file in files:
        key = normalize("NFC", storable(file.key))
        if not KEY.fullmatch(key):
            problems[key] = "This cannot be a file's name on every system. Rename the file."
        elif key.casefold() in map(str.casefold, loaded):
            problems[key] = "Two files have this name. Keep one, or rename the other."
        loaded[key] = load(plain(file.yaml_definition))
        if loaded[key].mistakes:
            problems[key] = " ".join(map(str, loaded[key].mistakes))
    if problems:
        raise InputError(problems)
    return loaded


def _targets(loaded: dict[str, Loaded]) -> dict[str, Workflow]:
    """The workflow that each file updates: by its key, else by a title that no other file took."""
    published = list(Workflow.objects.exclude(live=None).defer("draft", "identified"))
    by_key = {it.key.casefold(): it for it in published}
    targets = {key: by_key[key.casefold()] for key in loaded if key.casefold() in by_key}
    for key in [key for key in loaded if key not in targets]:
        title = str(loaded[key].document["title"])
        alike = [it for it in published if it.title == title and it not in targets.values()]
        if len(alike) > 1:
            names = " or ".join(f"{it.key}.yaml" for it in alike)
            problem = f'Several workflows are named "{title}". Name the file {names} to say which.'
            raise InputError({key: problem})
        if alike:
            targets[key] = alike[0]
    return targets


def _push(key: str, loaded: Loaded, workflow: Workflow | None, by: str) -> Pushed:
    change: Literal["created", "updated", "unchanged"] = "updated" if workflow else "created"
    notices = []
    if workflow is None:
        title, source = storable(str(loaded.document["title"])), storable(loaded.source)
        workflow = Workflow.objects.create(key=key, title=title, draft=source)
    elif workflow.key != key:
        notices.append(f"It has the title of {workflow.key}.yaml, and is that workflow now.")
        workflow.key, workflow.former_names = key, [*workflow.former_names, workflow.key]
        workflow.save(update_fields=("key", "former_names"))
    version = workflow.live
    if version and plain(version.source) == loaded.source:
        change = "unchanged"
    else:
        notices += [*map(str, loaded.notices), *(it.text for it in consequences(workflow, loaded))]
        if version and workflow.draft not in (version.source, loaded.source):
            notices.append("Its draft has changes of its own, and was left as it is.")
        version = publish(loaded, workflow, by)
    return Pushed(
        key=key, change=change, workflow_id=workflow.id, version=version.number, notices=notices
    )
