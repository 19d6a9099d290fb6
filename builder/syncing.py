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
from blocks.wording import listed
from builder.editor.checklist import missing_names
from builder.editor.document import Document
from builder.models import Workflow
from builder.parents import broken_starts
from builder.publishing import lock_names, publish, tell_of_change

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
            it.notices += _notices_among_others(it, loaded)
        transaction.set_rollback(dry_run)
    for it in pushed:
        if dry_run and it.change == "created":
            it.workflow_id = None
    return pushed


def _notices_among_others(pushed: Pushed, loaded: dict[str, Loaded]) -> list[str]:
    file = loaded[pushed.key]
    notices = [entry.text for entry in missing_names(Document(file.source))]
    if pushed.change != "unchanged":
        workflow = Workflow.objects.get(key=pushed.key)
        notices += [text for _, text in broken_starts(workflow, file.document)]
    absent = Workflow.objects.filter(pushed_version__gt=0).exclude(key__in=loaded).order_by("key")
    if pushed.change == "created" and absent:
        names = listed([f'"{it.title}" ({it.key}.yaml)' for it in absent])
        notices.append(
            f'"{file.document["title"]}" is a new workflow. Pushed earlier, no longer in the '
            f"folder, and still published: {names}. If you meant a rename, change a file's name "
            "and its title in two pushes, and delete the new workflow if it was made."
        )
    return notices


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
        notices += map(str, loaded.notices)
        notices += [it.text for it in tell_of_change(workflow, loaded, applies=False)]
        if version and workflow.draft not in (version.source, loaded.source):
            notices.append("Its draft has changes of its own, and was left as it is.")
        if version and workflow.pushed_version not in (None, version.number):
            notices.append(f"{version} was published here since the last push, and is replaced.")
        version = publish(loaded, workflow, by)
    Workflow.objects.filter(pk=workflow.pk).update(pushed_version=version.number)
    return Pushed(
        key=key, change=change, workflow_id=workflow.id, version=version.number, notices=notices
    )
