"""A workflow's page of schedules, secret addresses and alerts, and the addresses themselves."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.validators import URLValidator, validate_email
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from accounts.access import needs
from accounts.audit import audit
from accounts.columns import new_id, storable
from accounts.credentials import credential_names
from accounts.encryption import decrypt, encrypt
from accounts.installation import current_settings
from accounts.models import Role
from accounts.workspaces import enter, everywhere
from blocks.language.parameters import InputError
from builder.models import Version, Workflow
from runs.models import Alert, Run, TriggerEndpoint
from runs.outbox.alerts import shown
from runs.outbox.signing import webhook_secret
from runs.start import parameters_of, start_run
from runs.triggers.endpoints import (
    credentials_to_choose,
    fixed_inputs,
    obstacle_to_endpoint,
    open_to_outsiders,
)
from runs.uploads import Upload
from runs.views.forms import parameter_form
from runs.views.polled_triggers import listed_triggers
from runs.views.schedules import described

ADDRESSES = {"form": "form link", "webhook": "webhook"}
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
    if action in ("open", "choose", "close") and subject in TriggerEndpoint.Kind:
        _change_address(request, workflow, action, subject)
    elif action == "silence" and subject.isdecimal():
        for alert in workflow.alerts.filter(pk=subject[:18]):
            target = shown(decrypt(alert.encrypted))
            alert.delete()
            audit(request.user, "Removed the alert to", f"{target} ({workflow})")
    elif form.is_valid():
        given = form.cleaned_data
        workflow.alerts.create(encrypted=encrypt(given["target"]), events=given["events"])
        audit(request.user, "Added an alert to", f"{shown(given['target'])} ({workflow})")
    if request.method == "POST" and not form.errors:
        return redirect(request.path)
    settings = current_settings()
    context = {
        "workflow": workflow,
        "schedules": described(workflow.schedules.order_by("created_at")),
        **listed_triggers(workflow),
        "addresses": {kind: _address(workflow, kind, settings.url) for kind in ADDRESSES},
        "alerts": [
            (it.pk, shown(decrypt(it.encrypted)), [Alert.Event(event).label for event in it.events])
            for it in workflow.alerts.all()
        ],
        "form": form,
        "has_mail": settings.has_mail,
        "deliveries": workflow.deliveries.order_by("-created_at")[:10],
        "webhook_secret": webhook_secret(workflow.workspace_id),
    }
    return render(request, "runs/triggers.html", context)


@transaction.atomic
def _change_address(request: HttpRequest, workflow: Workflow, action: str, kind: str) -> None:
    addresses, name = workflow.addresses.filter(kind=kind), ADDRESSES[kind]
    if action == "close":
        addresses.delete()
        audit(request.user, f"Turned off the {name} of", workflow)
        return
    asked = credentials_to_choose(workflow.live) if workflow.live else []
    chosen = {it.key: request.POST.get(f"credential-{it.key}", "") for it in asked}
    if workflow.live and (obstacle := obstacle_to_endpoint(workflow.live, chosen)):
        messages.error(request, f"Nothing was changed, as the {name} could not work. {obstacle}")
    elif action == "choose":
        addresses.update(credentials=chosen)
        audit(request.user, f"Chose the credentials for the {name} of", workflow)
    else:
        replaced, _ = addresses.delete()
        workflow.addresses.create(id=new_id("at"), kind=kind, credentials=chosen)
        audit(request.user, f"{'Replaced' if replaced else 'Made'} the {name} of", workflow)


def _address(workflow: Workflow, kind: str, base_url: str) -> dict[str, Any]:
    address, live = workflow.addresses.filter(kind=kind).first(), workflow.live
    chosen = address.credentials if address else {}
    return {
        "url": address and base_url + _path_of(address),
        "obstacle": address and live and obstacle_to_endpoint(live, chosen),
        "credentials": [
            (it, it.choices or credential_names(), chosen.get(it.key))
            for it in (credentials_to_choose(live) if live else [])
        ],
    }


def _path_of(address: TriggerEndpoint) -> str:
    return reverse(f"start_by_{address.kind}", args=(address.id, _secret_of(address)))


def _secret_of(address: TriggerEndpoint) -> str:
    return salted_hmac("runs.address", address.id, algorithm="sha256").hexdigest()[:32]


def _version_at(kind: str, address_id: str, secret: str) -> tuple[Version, dict[str, str]]:
    """What it starts, and with which credentials. The secret is the way into its workspace."""
    with everywhere():
        address = get_object_or_404(TriggerEndpoint, pk=storable(address_id), kind=kind)
    if not constant_time_compare(secret, _secret_of(address)) or address.workflow.live is None:
        raise Http404
    enter(address.workflow.workspace_id)
    return address.workflow.live, fixed_inputs(address.workflow.live, address.credentials)


@csrf_exempt
@require_POST
@login_not_required
def webhook(request: HttpRequest, address_id: str, secret: str) -> HttpResponse:
    version, credentials = _version_at(TriggerEndpoint.Kind.WEBHOOK, address_id, secret)
    delivery = next(filter(None, map(request.headers.get, DELIVERY_HEADERS)), None)
    try:
        given = _webhook_inputs(request, version) | credentials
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
    offered = {it.key: it for it in open_to_outsiders(version)}
    given = {key: it for key, it in sent.items() if key in offered}
    for key, upload in request.FILES.items():
        is_wanted = key in offered and offered[key].type == "file"
        if is_wanted and not isinstance(upload, list) and upload.file:
            given[key] = Upload(upload.file, upload.name)
    if version.document.get("extra_inputs") and isinstance(body, dict):
        declared = {it.key for it in parameters_of(version)}
        given |= {key: it for key, it in body.items() if key not in declared}
    return given


@login_not_required
def public_form(request: HttpRequest, address_id: str, secret: str) -> HttpResponse:
    version, credentials = _version_at(TriggerEndpoint.Kind.FORM, address_id, secret)
    form = parameter_form(open_to_outsiders(version), request)
    if form.is_valid():
        try:
            by = str(request.user) if request.user.is_authenticated else ""
            start_run(version, form.given() | credentials, Run.Trigger.FORM, started_by=by)
            return redirect(f"{request.path}?sent")
        except InputError as error:
            form.show(error)
    is_closed = bool(obstacle_to_endpoint(version, credentials))
    context = {"about": version.document, "form": form, "is_closed": is_closed}
    return render(request, "runs/public_form.html", context)
