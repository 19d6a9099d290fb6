"""Checks a person's or a program's answer to a request, and records it."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from accounts.audit import audit
from accounts.credentials import find_credential
from accounts.encryption import decrypt
from accounts.models import ApiKey, User
from blocks.errors import not_in_workspace
from blocks.language.parameters import InputError, Parameter, convert_inputs
from blocks.live_channel import ControlRequest
from runs import lifecycle
from runs.live import viewer_sessions
from runs.models import Artifact, RunWait
from runs.models.wait import FOR_PEOPLE
from runs.start import file_keys
from runs.uploads import taking_files

DECISIONS = {"retry": "Tried again", "skip": "It did: go on", "fail": "Failed"}
BROWSER_DECISIONS = {"take_over": "Taken over", "retry": "Tried again", "fail": "Given up"}
Answerer = User | ApiKey | str
"""A signed-in user, an API key, or the address that a signed link was sent to."""


def fields_of(request: RunWait) -> list[Parameter]:
    return [Parameter.model_validate(field) for field in request.form.get("fields", [])]


def decision_on(request: RunWait) -> dict[str, Any]:
    """The answer to an approval, once it has one."""
    return decrypt(request.answer) if request.kind == "approval" and request.answer else {}


def decided_data(request: RunWait) -> Any:
    """An approval's data, with the corrections of whoever decided."""
    corrected = decision_on(request).get("data")
    return request.info.get("data") if corrected is None else corrected


def may_answer(request: RunWait, who: Answerer) -> bool:
    approvers = [address.lower() for address in request.form.get("approvers", [])]
    if isinstance(who, ApiKey):  # A key speaks for no person, so it takes an admin's.
        return who.is_admin if approvers else who.may_run
    if approvers:
        return str(who).lower() in approvers
    return isinstance(who, str) or who.may_run


def answer_request(request: RunWait, given: dict[str, Any], who: Answerer) -> None:
    """Raises `InputError`, `PermissionDenied` or `lifecycle.TooLateError`."""
    if request.kind not in FOR_PEOPLE:
        raise InputError({"request_id": f"A {request.kind} ends by itself, and takes no answer."})
    if not may_answer(request, who):
        named = ", ".join(request.form.get("approvers", [])) or "someone with the runner role"
        raise PermissionDenied(f"Only {named} can answer this.")
    if not request.is_open:
        raise lifecycle.TooLateError
    values: dict[str, Any]
    if request.kind == "interrupted":
        if given.get("decision") not in DECISIONS:
            raise InputError({"decision": "Choose retry, skip or fail."})
        values = {"decision": given["decision"]}
        outcome = (DECISIONS | request.info.get("choices", {}))[given["decision"]]
    elif request.form.get("browser") and (given.get("decision") or not fields_of(request)):
        values = {"decision": _browser_decision(request, given.get("decision"), who)}
        outcome = BROWSER_DECISIONS[values["decision"]]
    elif request.kind == "approval":
        if not isinstance(given.get("approved"), bool):
            raise InputError({"approved": "Say true to approve, or false to reject."})
        values = {name: given.get(name) for name in ("approved", "comment", "data")}
        outcome = "Approved" if given["approved"] else "Rejected"
    else:
        values, outcome = _data(request, given), "Answered"
    owner = {"run_id": request.run_id, "path": request.path, "label": request.label}
    files = file_keys(fields_of(request))
    with taking_files(values.get("data") or {}, files, **owner) as uploads, transaction.atomic():
        lifecycle.answer(request, values, str(who), outcome)
        Artifact.objects.bulk_create(uploads)
        if values.get("decision") == "take_over" and isinstance(who, User):
            viewer_sessions.give_to(request.run_id, who, ControlRequest(mode="take_over"))
        audit(
            who, outcome, f"{request.heading} ({request.run.workflow}, {str(request.run).lower()})"
        )


def _browser_decision(request: RunWait, decision: Any, who: Answerer) -> str:
    if decision == "take_over" and not isinstance(who, User):
        raise InputError({"decision": "Sign in to take the browser over."})
    if decision not in BROWSER_DECISIONS or (decision == "retry" and request.kind == "code"):
        ways = "send the code in data" if request.kind == "code" else "choose retry"
        raise InputError({"decision": f"Take the browser over on the run's page, {ways}, or fail."})
    return str(decision)


def _data(request: RunWait, given: dict[str, Any]) -> dict[str, Any]:
    fields, data = fields_of(request), given.get("data")
    if not fields:
        if "data" not in given:
            raise InputError({"data": "Give the answer in data."})
        return {"data": data}
    if not isinstance(data or {}, dict):
        raise InputError({"data": "Give an object with a value for each field."})
    data = convert_inputs(fields, data or {})
    for field in fields:
        value = data[field.key]
        if field.type == "credential" and value and not find_credential(value):
            raise InputError({field.key: not_in_workspace("credential", value, ())})
    secret_keys = [field.key for field in fields if field.type == "secret" and data[field.key]]
    return {"data": data, "secret_keys": secret_keys}
