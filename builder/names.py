"""The names by which a published workflow is found, also after a rename."""

from itertools import count

from django.utils.text import slugify

from builder.models import Workflow


def free_key(workflow: Workflow) -> str:
    """One that no other workflow answers to, and that no file system takes for another's."""
    others = Workflow.objects.filter(workspace=workflow.workspace_id).exclude(pk=workflow.pk)
    taken = set()
    for key, title, former in others.exclude(live=None).values_list("key", "title", "former_names"):
        taken |= {key.casefold(), title, *former}
    stem = slugify(workflow.title, allow_unicode=True)[:60] or "workflow"
    keys = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(key for key in keys if key not in taken)


def workflows_named(name: str) -> list[Workflow]:
    """By id, key or title, else by a name that it once had."""
    published = Workflow.objects.exclude(live=None).defer("draft", "identified")
    for field in ("id", "key", "title"):
        if found := list(published.filter(**{field: name})[:2]):
            return found
    return [it for it in published if name in it.former_names]
