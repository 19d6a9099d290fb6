"""Which connections a workflow uses: for a warning before publishing, and for alerts."""

from collections.abc import Iterator
from typing import Any

from django.dispatch import receiver

from accounts.connections import connection_lapsed, obstacle_to_using
from accounts.models import StoredCredential
from accounts.workspaces import inside
from blocks.connections import Uses
from blocks.language.evaluation import is_dynamic
from blocks.language.shapes import Shape, parts, shape_of
from blocks.workflows.registry import class_of, title_of
from blocks.workflows.tree import all_blocks
from builder.models import Version, Workflow
from builder.publishing import Consequence, version_changes
from runs.outbox.alerts import alert_of_a_lapse


def connections_in(shape: Shape, data: Any) -> Iterator[tuple[str, Uses]]:
    """Those that a block's or trigger's fields name outright, each with the offer that it needs."""
    if (uses := shape.mark(Uses)) and data and isinstance(data, str):
        if not is_dynamic(data):
            yield data, uses
    elif shape.kind in ("model", "list", "mapping"):
        for key, part in parts(data):
            yield from connections_in(shape.part(key), part)


def _used_by(version: Version) -> Iterator[tuple[str, str, Uses]]:
    for _, data in all_blocks(version.document):
        if not data.get("disabled"):
            for name, uses in connections_in(shape_of(class_of(data)), data):
                yield title_of(data), name, uses


@receiver(version_changes)
def _check(workflow: Workflow, version: Version, applies: bool, **_: Any) -> list[Consequence]:
    if applies:
        return []
    with inside(workflow.workspace_id):
        found = [(it, obstacle_to_using(name, uses)) for it, name, uses in _used_by(version)]
    return [Consequence(f'"{title}" will fail. {why}', breaks=True) for title, why in found if why]


@receiver(connection_lapsed)
def _alert(stored: StoredCredential, problem: str, **_: Any) -> None:
    for workflow in Workflow.objects.exclude(live=None).select_related("live"):
        assert workflow.live
        names = {name for _, name, _ in _used_by(workflow.live)}
        names |= {trigger.fields.get("connection") for trigger in workflow.triggers.all()}
        if stored.name in names:
            alert_of_a_lapse(stored, workflow, problem)
