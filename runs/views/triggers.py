"""A workflow's page of schedules, secret addresses and alerts, and the addresses themselves."""

import json
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.core.validators import URLValidator, validate_email
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from accounts.access import needs
from accounts.columns import new_id, storable
from accounts.encryption import decrypt, encrypt
from accounts.installation import current_settings
from accounts.models import Role
from accounts.workspaces import enter, everywhere
from blocks.language.parameters import InputError, Parameter
from builder.models import Version, Workflow
from runs.models import Alert, Run, TriggerEndpoint
from runs.outbox.alerts import shown
from runs.outbox.signing import webhook_secret
from runs.start import parameters_of, start_run
from runs.storage import store_upload
from runs.views.forms import parameter_form
from runs.views.schedules import described

DELIVERY_HEADERS = ("Idempotency-Key", "Webhook-Id", "X-GitHub-Delivery", "X-Delivery-Id")


class AlertForm(forms.Form):
    target = forms.CharField(
        label="Send to",
        max_length=2000,
        help_text="An email address, or the webhook address of a Slack, Teams, Discord or "
        "Mattermost channel.",
    )
    events = forms.MultipleChoiceField(
        label="When",
        choices=Alert.Event,
        initial=Alert.Event.values,
        widget=forms.CheckboxSelectMultiple,
    )

    def clean_target(self) -> str:
        target: str = self.cleaned_data["target"]
        (URLValidator(["http", "https"]) if "://" in target else validate_email)(target)
        return target


@needs(Role.BUILDER)
def triggers(request: HttpRequest, workflow_id: str) -> HttpResponse:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    action, _, subject = request.POST.get("do", "").partition(" ")
    form = AlertForm(request.POST if action == "alert" else None)
    if action in ("open", "close") and subject in TriggerEndpoint.Kind:
        workflow.addresses.filter(kind=subject).delete()
        if action == "open":
            workflow.addresses.create(id=new_id("at"), kind=subject)
    elif action == "silence" and subject.isdecimal():
        workflow.alerts.filter(pk=subject).delete()
    elif form.is_valid():
        given = form.cleaned_data
        workflow.alerts.create(encrypted=encrypt(given["target"]), events=given["events"])
    if request.method == "POST" and not form.errors:
        return redirect(request.path)
    settings = current_settings()
    context = {
        "workflow": workflow,
        "schedules": described(workflow.schedules.order_by("created_at")),
        "addresses": {it.kind: settings.url + _path_of(it) for it in workflow.addresses.all()},
        "alerts": [
            (it.pk, shown(decrypt(it.encrypted)), [Alert.Event(event).label for event in it.events])
            for it in workflow.alerts.all()
        ],
        "form": form,
        "has_mail": bool(settings.smtp_url),
        "deliveries": workflow.deliveries.order_by("-created_at")[:10],
        "webhook_secret": webhook_secret(workflow.workspace_id),
    }
    return render(request, "runs/triggers.html", context)


def _path_of(address: TriggerEndpoint) -> str:
    return reverse(f"start_by_{address.kind}", args=(address.id, _secret_of(address)))


def _secret_of(address: TriggerEndpoint) -> str:
    return salted_hmac("runs.address", address.id, algorithm="sha256").hexdigest()[:32]


def _version_at(kind: str, address_id: str, secret: str) -> Version:
    with everywhere():
        address = get_object_or_404(TriggerEndpoint, pk=storable(address_id), kind=kind)
    if not constant_time_compare(secret, _secret_of(address)) or address.workflow.live is None:
        raise Http404
    enter(address.workflow.workspace_id)
    return address.workflow.live


def _open_to_outsiders(version: Version) -> list[Parameter]:
    """Whoever has an address may not choose a credential, nor set what forms do not offer."""
    return [it for it in parameters_of(version) if not it.hidden and it.type != "credential"]


@csrf_exempt
@require_POST
@login_not_required
def webhook(request: HttpRequest, address_id: str, secret: str) -> HttpResponse:
    version = _version_at(TriggerEndpoint.Kind.WEBHOOK, address_id, secret)
    delivery = next(filter(None, map(request.headers.get, DELIVERY_HEADERS)), None)
    try:
        given = _webhook_inputs(request, version)
        key = delivery and f"webhook {delivery}"
        run = start_run(version, given, Run.Trigger.WEBHOOK, request_key=key)
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=422)
    return JsonResponse({"run_id": run.id, "status": run.status})


def _webhook_inputs(request: HttpRequest, version: Version) -> dict[str, Any]:
    """Other services send much that nobody asked for, so unknown fields are no mistake."""
    if "form" in (request.content_type or ""):
        body: Any = request.POST.dict()
    else:
        try:
            body = json.loads(request.body or b"{}", parse_constant=str)
        except (ValueError, RecursionError) as error:
            raise InputError({"body": f"Send JSON or a form. This is neither: {error}."}) from None
    sent = {"payload": body} | request.GET.dict() | (body if isinstance(body, dict) else {})
    offered = {it.key: it for it in _open_to_outsiders(version)}
    given = {key: it for key, it in sent.items() if key in offered}
    for key, upload in request.FILES.items():
        if (
            key in offered
            and offered[key].type == "file"
            and not isinstance(upload, list)
            and upload.file
        ):
            given[key] = {"artifact_id": store_upload(upload.file, upload.name or "file").id}
    if version.document.get("extra_inputs") and isinstance(body, dict):
        declared = {it.key for it in parameters_of(version)}
        given |= {key: it for key, it in body.items() if key not in declared}
    return given


@login_not_required
def public_form(request: HttpRequest, address_id: str, secret: str) -> HttpResponse:
    version = _version_at(TriggerEndpoint.Kind.FORM, address_id, secret)
    form = parameter_form(_open_to_outsiders(version), request)
    if form.is_valid():
        try:
            key = request.POST.get("form-id") and f"form {request.POST['form-id']}"
            by = str(request.user) if request.user.is_authenticated else ""
            start_run(version, form.given(), Run.Trigger.FORM, request_key=key, started_by=by)
            return redirect(f"{request.path}?sent")
        except InputError as error:
            form.show(error)
    context = {"about": version.document, "form": form, "form_id": new_id("form")}
    return render(request, "runs/public_form.html", context)
