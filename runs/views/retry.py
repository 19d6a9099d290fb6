"""The page that says what a retry will do, lets failed items be mended, and starts it."""

import json
import re
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import needs, user_of
from accounts.models import Role
from blocks.language.parameters import InputError
from blocks.language.values import to_text
from blocks.workflows.registry import name_of
from blocks.workflows.tree import all_blocks
from builder.models import Version
from runs.corrections import FailedItem, failed_items
from runs.models import Run
from runs.models.journal import ITEM
from runs.retries import can_retry, mended_version, newest_of_line, retry
from runs.retry_plans import plan_retry
from runs.retry_versions import misfit_for_retry

MOST_FIELDS = 900  # Django takes a thousand in one form.


@needs(Role.RUNNER)
def retry_run(request: HttpRequest, run_id: str) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    if (newest := newest_of_line(run)) != run:
        messages.info(request, f"{run} has been retried, as {str(newest).lower()}.")
        return redirect(newest)
    if not can_retry(run):
        return redirect(run)
    mended = mended_version(run)
    misfit = misfit_for_retry(run, mended) if mended else ""
    mended = None if misfit else mended
    version = mended if mended and request.GET.get("version") != "same" else run.version
    items = _editable(run)
    if request.method == "POST":
        by, corrections = str(user_of(request)), _corrections(items, request.POST)
        try:
            return redirect(
                retry(run, version, by, corrections, reads_again="read_again" in request.POST)
            )
        except InputError as error:
            messages.error(request, str(error))
    context: dict[str, Any] = {
        "run": run,
        "version": version,
        "mended": mended,
        "misfit": misfit,
        "lines": preview(run, version),
        "last_reads": _last_reads(run, version),
    }
    context["items"] = [
        (item.row, [(key, to_text(it)) for key, it in fields.items()]) for item, fields in items
    ]
    return render(request, "runs/retry.html", context)


def preview(run: Run, version: Version) -> list[dict[str, object]]:
    """For each block of the main flow: whether the retry keeps its result or runs it."""
    plan = plan_retry(run, version)
    kept = {row.path for row in plan.kept}
    reopened = {row.path: row for row in plan.reopened}
    done_before = set(
        run.blocks.filter(parent="", status="completed").values_list("path", flat=True)
    )
    lines: list[dict[str, object]] = []
    for at, data in all_blocks(version.document):
        if len(at) != 2:
            continue
        label, repeats = data["label"], False
        items = [row for row in plan.kept if row.parent == label and row.block_type == ITEM]
        if label in kept:
            note = "Kept; it does not run again"
        elif items and label in reopened:
            again = [row.summary for row in plan.reopened if row.parent == label]
            left = (reopened[label].item_count or 0) - len(items)
            names = f" ({', '.join(again[:10])}{', …' * (len(again) > 10)})" if again else ""
            note = f"Keeps {len(items):,} finished; runs {left if left > 0 else 'the rest'}{names}"
        elif label in reopened and reopened[label].failed_items:
            note = "Does the items that its workflow left undone"
        elif label in reopened and any(row.parent == label for row in plan.kept):
            note = "Goes on from its failure"
        else:
            repeats = label in done_before and label not in reopened
            note = "Runs again, although it succeeded" if repeats else "Runs"
        lines.append(
            {"title": name_of(data), "note": note, "kept": label in kept, "repeats": repeats}
        )
    return lines


def _last_reads(run: Run, version: Version) -> list[str]:
    """The names of the blocks that a retry keeps, unless it is asked to read again."""
    still_kept = {row.path for row in plan_retry(run, version, reads_again=True).kept}
    kept = plan_retry(run, version).kept
    labels = {row.label for row in kept if row.path not in still_kept and row.status == "completed"}
    return [name_of(data) for _, data in all_blocks(version.document) if data["label"] in labels]


def _editable(run: Run) -> list[tuple[FailedItem, dict[str, Any]]]:
    """Each failed item with its plain values. One that is a plain value has it under ""."""
    found, room = [], MOST_FIELDS
    for item in failed_items(run, MOST_FIELDS):
        fields = item.value if isinstance(item.value, dict) else {"": item.value}
        plain = {key: it for key, it in fields.items() if not isinstance(it, dict | list)}
        room -= len(plain)
        if plain and room >= 0 and "artifact_id" not in plain:
            found.append((item, plain))
    return found


def _corrections(items: list[tuple[FailedItem, dict[str, Any]]], sent: QueryDict) -> dict[str, Any]:
    corrections = {}
    for item, fields in items:
        changed = {}
        for index, (key, before) in enumerate(fields.items()):
            typed = sent.get(f"{item.row.path} {index}")
            if typed is not None and typed.split() != to_text(before).split():
                changed[key] = _like(before, typed.strip())
        if changed:
            corrections[item.row.path] = changed if isinstance(item.value, dict) else changed[""]
    return corrections


def _like(before: Any, typed: str) -> Any:
    """A number stays a number, if it is typed as one."""
    if isinstance(before, bool) and typed.lower() in ("true", "false"):
        return typed.lower() == "true"
    if isinstance(before, int | float) and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d*[1-9])?", typed):
        return json.loads(typed)
    return typed
