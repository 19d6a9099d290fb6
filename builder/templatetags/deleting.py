"""What the question before a deletion says of the workflows that need the thing."""

from django import template

from blocks.wording import listed
from blocks.workflows.tree import all_blocks
from builder.editor.checklist import VARIABLE
from builder.models import Workflow

register = template.Library()


@register.filter
def needing_it(workflows: list[Workflow]) -> str:
    if not workflows:
        return ""
    names = listed([f"“{it.title}”" for it in workflows])
    return f" These workflows need it: {names}."


@register.simple_tag
def variable_uses() -> dict[str, list[Workflow]]:
    """By variable, the published workflows that read it."""
    uses: dict[str, list[Workflow]] = {}
    for workflow in _published():
        assert workflow.live
        for name in set(VARIABLE.findall(str(workflow.live.document))):
            uses.setdefault(name, []).append(workflow)
    return uses


@register.filter
def table_users(name: str) -> list[Workflow]:
    """The published workflows with a block that names this table."""
    return [
        it
        for it in _published()
        if it.live and any(data.get("table") == name for _, data in all_blocks(it.live.document))
    ]


def _published() -> list[Workflow]:
    workflows = Workflow.objects.exclude(live=None).select_related("live").order_by("title")
    return list(workflows.defer("draft", "identified", "live__source"))
