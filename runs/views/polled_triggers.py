"""The pages of triggers that poll, and what the editor's "When it is started" card shows."""

from typing import Any, Literal

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from accounts.access import needs
from accounts.models import Role
from accounts.typed_forms import TypedForm
from blocks.errors import BlockError
from blocks.language.parameters import InputError
from blocks.triggers import Trigger
from blocks.wording import counted
from blocks.workflows.registry import trigger_types
from builder.editor import drafts, test_plans
from builder.editor.document import WORKFLOW, Document, RefusedError, free_name
from builder.editor.field_operations import AddRow
from builder.editor.operations import Operation
from builder.models import Workflow
from builder.publishing import freeze
from runs.models import PolledTrigger, Run
from runs.models.run import new_run_id
from runs.retries import newest_of_line
from runs.start import start_run
from runs.triggers import edits, polled
from runs.triggers.looks import discard, give_to_run
from runs.views.schedules import described

INTERVALS = {15: "15 seconds", 60: "Minute", 300: "5 minutes", 3600: "Hour", 86_400: "Day"}


class AddParameter(Operation):
    op: Literal["add_parameter"] = "add_parameter"
    key: str
    type: str

    def apply(self, document: Document) -> str | None:
        AddRow(block=WORKFLOW, path=["parameters"], value={}).apply(document)
        document.data["parameters"][-1].update(key=self.key, type=self.type)
        return None


class TriggerForm(TypedForm):
    def __init__(self, data: Any, kind: type[Trigger], trigger: PolledTrigger) -> None:
        super().__init__(data, kind, trigger.fields)
        self.kind, self.trigger, self.is_new = kind, trigger, trigger._state.adding
        fitting = polled.fitting_parameters(kind, polled.draft_parameters(trigger.workflow))
        known = {it.key: it.title or it.key for it in fitting}
        if trigger.parameter:
            known.setdefault(trigger.parameter, trigger.parameter)
        self.fields["parameter"] = forms.ChoiceField(
            label="Give it to the workflow as",
            choices=[*known.items(), ("", f"A new parameter, {self._new_key()}")],
            initial=trigger.parameter or next(iter(known), ""),
            required=False,
        )
        seconds = trigger.every_seconds
        intervals = ({seconds: f"{seconds} seconds"} | INTERVALS).items()
        self.fields["every_seconds"] = forms.TypedChoiceField(
            label="Look every", choices=sorted(intervals), coerce=int, initial=seconds
        )
        if self.is_new:
            self.fields["include_existing"] = forms.BooleanField(
                label="Also start a run for each that is there already", required=False
            )

    def _new_key(self) -> str:
        noun = self.kind.spec.type.removeprefix("new_")
        draft = Document(self.trigger.workflow.draft)
        return free_name(noun, draft.names_in_use() if draft.is_readable else set())

    def save(self, by: object) -> bool:
        if not self.is_valid():
            return False
        trigger, chosen = self.trigger, self.cleaned_data
        trigger.parameter = chosen["parameter"] or self._new_key()
        trigger.every_seconds = chosen["every_seconds"]
        try:
            drafts.editable(trigger.workflow.draft)
            source = self.kind.model_validate(self.given())
            if self.is_new:
                polled.add_trigger(trigger, source, by, include_existing=chosen["include_existing"])
            else:
                edits.edit_trigger(trigger, source, by)
            if not chosen["parameter"]:
                adding = AddParameter(key=trigger.parameter, type=self.kind.spec.gives)
                drafts.change(trigger.workflow_id, adding)
        except ValidationError as error:
            self.show(error)
        except InputError as error:
            self.add_error(None, " ".join(error.problems.values()))
        except RefusedError as error:
            self.add_error(None, str(error))
        return not self.errors


def listed_triggers(workflow: Workflow) -> dict[str, Any]:
    types = trigger_types()
    return {
        "trigger_types": [kind.spec for kind in types.values()],
        "polled": [
            {
                "trigger": trigger,
                "sentence": polled.sentence_of(trigger),
                "icon": types[trigger.type].spec.icon if trigger.type in types else "circle-slash",
                "problem": _problem_of(trigger),
                "question": edits.question_of(trigger),
            }
            for trigger in workflow.triggers.order_by("created_at")
        ],
    }


def _problem_of(trigger: PolledTrigger) -> str:
    if polled.waits_for_publishing(trigger):
        parameters = polled.draft_parameters(trigger.workflow)
        misfit = polled.misfit_of_trigger(trigger.type, trigger.parameter, parameters)
        return misfit or "It begins once you publish."
    return polled.obstacle_to_trigger(trigger) or trigger.error


@needs(Role.BUILDER)
def starts(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    context = listed_triggers(workflow) | {
        "workflow": workflow,
        "schedules": described(workflow.schedules.order_by("created_at")),
        "addresses": set(workflow.addresses.values_list("kind", flat=True)),
    }
    return render(request, "runs/parts/starts.html", context)


@needs(Role.BUILDER)
def new_trigger(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow, kind = get_object_or_404(Workflow, pk=workflow_id), request.GET.get("type", "")
    return _form_page(request, PolledTrigger(workflow=workflow, type=kind, owner=str(request.user)))


@needs(Role.BUILDER)
def edit_trigger(request: HttpRequest, trigger_id: str) -> HttpResponse:
    return _form_page(request, get_object_or_404(PolledTrigger, pk=trigger_id))


def _form_page(request: HttpRequest, trigger: PolledTrigger) -> HttpResponse:
    if not (kind := trigger_types().get(trigger.type)):
        raise Http404
    form = TriggerForm(request.POST if request.method == "POST" else None, kind, trigger)
    if form.save(request.user):
        messages.success(request, "Saved the trigger.")
        return redirect(trigger)
    context = {"form": form, "trigger": trigger, "spec": kind.spec, "about": kind.__doc__}
    if not form.is_new:
        started = trigger.items.filter(is_waiting=False).exclude(title="").select_related("run")
        items = [(it, it.run and newest_of_line(it.run)) for it in started.order_by("-id")[:10]]
        context |= {"items": items, "problem": _problem_of(trigger)}
        context["question"] = edits.question_of(trigger)
    return render(request, "runs/trigger.html", context)


@require_POST
@needs(Role.BUILDER)
def change_trigger(request: HttpRequest, trigger_id: str) -> HttpResponse:
    trigger, action = get_object_or_404(PolledTrigger, pk=trigger_id), request.POST.get("do")
    if action == "test":
        try:
            return redirect(_test_on_recent_item(trigger, str(request.user)))
        except (BlockError, ValueError) as error:
            messages.error(request, f"No test was started. {error}")
    elif action in ("start", "leave"):
        _answer(request, trigger, start=action == "start")
    elif action == "look":
        polled.poll_soon(trigger)
    elif action in ("pause", "resume"):
        polled.set_enabled(trigger, action == "resume", request.user)
    elif action == "delete":
        polled.delete_trigger(trigger, request.user)
    return redirect("triggers", trigger.workflow_id)


def _answer(request: HttpRequest, trigger: PolledTrigger, *, start: bool) -> None:
    try:
        asked = edits.answer(trigger, request.POST.get("question", ""), request.user, start=start)
    except BlockError as error:
        messages.error(request, f"Nothing was done. {error}")
        return
    when = "at its next look" if trigger.wake_at else "once it is resumed"
    items = counted(asked.count, "item")
    messages.success(request, f"It will start {items} {when}." if start else f"Left {items}.")


def _test_on_recent_item(trigger: PolledTrigger, by: str) -> Run:
    """The editor's later tests, and its data picker, go on with this test's inputs."""
    value, files = polled.recent_item(trigger)
    document, run_id = Document(trigger.workflow.draft), new_run_id()
    loaded = test_plans.whole_draft(document) if document.is_readable else document.loaded
    try:
        with transaction.atomic():
            give_to_run(files, run_id)
            version, given = freeze(loaded, trigger.workflow, by), {trigger.parameter: value}
            return start_run(
                version, given, Run.Trigger.TEST, id=run_id, is_test=True, started_by=by
            )
    except ValueError:
        discard(files)
        raise
