"""The run page."""

import json
import time
from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HTMX_STOP_POLLING

from accounts.access import needs, user_of
from accounts.columns import storable
from accounts.models import Role
from blocks.workflows.registry import class_of, name_of
from blocks.workflows.tree import all_blocks
from runs import lifecycle
from runs.engine.database import retry_db
from runs.engine.turns import Limit
from runs.models import BlockRun, Run
from runs.models.artifact import LISTED_TYPES
from runs.models.journal import ITEM
from runs.models.run import STATUS_FIELDS
from runs.retries import can_retry
from runs.shortfalls import shortfalls_of
from runs.storage import unpack
from runs.views.inbox import questions
from runs.views.timeline import LIGHT, Timeline, partly_done, row_of_interest, status_of
from runs.views.values import in_words, is_browsers, is_table, show

TABS = ("output", "input", "log", "files")
MOST_FAILED = 10
MOST_FILES = 200


def run_page(request: HttpRequest, run_id: str) -> HttpResponse:
    run = get_object_or_404(Run.objects.defer("output", "result", "vault"), pk=run_id)
    # While it is at work, the durations are brought up to date every few seconds.
    stamp = (
        f"{run.modified_at.timestamp()}-{run.status}-{run.status == 'running' and time.time() // 3}"
    )
    if request.GET.get("seen") == stamp:
        return HttpResponse(status=204)
    chosen = run.blocks.filter(path=storable(request.GET.get("at", ""))).first()
    row = _block_to_show(chosen) if chosen else row_of_interest(run)
    retried_as = run.retries.only("number", *STATUS_FIELDS).order_by("number").last()
    downloads = run.artifacts.filter(artifact_type__in=LISTED_TYPES)
    context = {
        "run": run,
        "stamp": stamp,
        "follows": chosen is None,
        "steps": Timeline(run, row.path if row else "").steps(),
        "questions": questions().filter(run=run)[:5],
        "timers": run.requests.filter(kind="timer", taken=False).order_by("wake_at")[:1],
        "can_retry": can_retry(run) and not retried_as,
        "retried_as": retried_as,
        "awaited_turn": run.awaited_turn and Limit.from_text(run.awaited_turn).words,
        "warnings": _warnings(run),
        "failed_rows": run.blocks.filter(failed_items__gt=0, block_type=ITEM)
        .defer(*LIGHT)
        .order_by("id")[:MOST_FAILED]
        if run.failed_items
        else [],
        "downloads": downloads[:MOST_FILES],
        "download_count": downloads.count(),
        "children": run.children.select_related("workflow").order_by("created_at")[:20],
        "shows_browser": user_of(request).may_run and _may_have_browser(run),
        "inputs": show({key: it for key, it in run.inputs.items() if it is not None}),
        **(_detail(request, run, row) if row else {}),
    }
    is_last_poll = run.has_ended and "seen" in request.GET
    return render(
        request, "runs/run.html", context, status=HTMX_STOP_POLLING if is_last_poll else 200
    )


def _warnings(run: Run) -> list[tuple[str, str]]:
    titles = {data["label"]: name_of(data) for _, data in all_blocks(run.version.document)}
    found = shortfalls_of([run])[run.id].warnings
    return [(titles.get(it["label"], it["label"]), it["text"]) for it in found]


def _may_have_browser(run: Run) -> bool:
    if run.has_ended or run.trigger == Run.Trigger.RECORDING:
        return False
    return any(class_of(data).uses_browser(data) for _, data in all_blocks(run.version.document))


def _block_to_show(row: BlockRun) -> BlockRun:
    """An item stands for the block in it that failed or is at work, else for its last."""
    if row.block_type != ITEM:
        return row
    inner = BlockRun.objects.filter(run_id=row.run_id, parent=row.path).exclude(status="skipped")
    inner = inner.order_by("position")
    return inner.exclude(status="completed").first() or inner.last() or row


def _detail(request: HttpRequest, run: Run, row: BlockRun) -> dict[str, Any]:
    data = next((it for _, it in all_blocks(run.version.document) if it["label"] == row.label), {})
    artifacts = list(run.artifacts.filter(path=row.path))
    screenshots = [it for it in artifacts if it.artifact_type == "screenshot"]
    if not screenshots and not row.has_ended and row.status != "paused":
        screenshots = list(run.artifacts.filter(artifact_type="screenshot").reverse()[:1])
    wanted = [it for it in screenshots if it.id == request.GET.get("shot")]
    screenshot = next(reversed(wanted or screenshots), None)
    tab = request.GET.get("tab") if request.GET.get("tab") in TABS else "output"
    detail = {
        "row": row,
        "shown_as": status_of(row, partly_done(run)),
        "title": name_of(data),
        "missed": missed_field_of(row),
        "tab": tab,
        "tabs": TABS,
        "screenshots": screenshots,
        "screenshot": screenshot,
        "screenshot_number": screenshots.index(screenshot) + 1 if screenshot else 0,
        "files": [it for it in artifacts if it.artifact_type in LISTED_TYPES],
        "captured": [
            (it.details["kind"], show(it.details["fields"]), list(map(show, it.details["files"])))
            for it in artifacts
            if it.artifact_type == "captured"
        ],
        "answers": run.requests.filter(path=row.path, state="answered").exclude(kind="child"),
    }
    if tab == "input":
        detail["shown"] = show(unpack(row.input))
    elif tab == "log":
        detail["log"] = [(datetime.fromisoformat(at), line) for at, line in unpack(row.log, [])]
    elif tab == "output":
        value, output = main_value(row), unpack(row.output)
        if is_browsers(output):
            value = unpack(row.value)
            detail["proofs"] = output.get("proven_steps")
        most_rows = 1000 if "all" in request.GET else 10
        detail |= {"shown": show(value, most_rows), "is_table": is_table(value)}
        if rows := rows_of_loop(row):
            detail["loop_rows"] = show(rows, most_rows)
        if is_browsers(output) or (row.value and value is not None and row.value != "null"):
            detail["whole_output"] = show(in_words(output))
    return detail


def missed_field_of(row: BlockRun) -> str:
    """The path, as JSON, of the target that a failed browser block could not find."""
    output = unpack(row.output) if row.failure_reason else None
    path = output.get("missed_field") if isinstance(output, dict) else None
    return json.dumps(path) if path else ""


def rows_of_loop(row: BlockRun) -> list[dict[str, Any]]:
    output = unpack(row.output) if row.block_type == "for_loop" else None
    return output.get("rows", []) if isinstance(output, dict) else []


def main_value(row: BlockRun) -> Any:
    """The block's value, or failing that whatever it recorded."""
    value = unpack(row.value)
    return unpack(row.output) if value is None else value


@require_POST
@needs(Role.RUNNER)
def cancel(request: HttpRequest, run_id: str) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    retry_db(lifecycle.cancel, run.id, f"Cancelled by {user_of(request)}.")
    return redirect(run)
