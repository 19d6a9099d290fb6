"""The API's routes for triggers that poll."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Schema
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from accounts.access import KeyWith, caller_of
from accounts.connections import obstacle_to_using
from accounts.models import Role
from accounts.paging import Page
from blocks.errors import BlockError
from blocks.language.parameters import InputError
from blocks.language.problems import explain
from blocks.language.shapes import shape_of
from blocks.triggers import Trigger
from builder.models import Workflow
from runs.connection_uses import connections_in
from runs.models import PolledTrigger
from runs.start import parameters_of
from runs.triggers import polled

router = Router(tags=["Triggers"])
BUILDER = KeyWith(Role.BUILDER)


class NewTrigger(BaseModel):
    """Besides these, the fields of its type, such as `connection`, `path`, `pattern` or `table`."""

    model_config = ConfigDict(extra="allow")
    type: str = Field(examples=["new_file", "new_email", "new_row"])
    parameter: str | None = Field(None, description="Needed if several could take the item.")
    every_seconds: int = Field(60, ge=1, le=7 * 86_400)
    include_existing: bool = False

    def source(self) -> Trigger:
        given = {name: it for name, it in (self.model_extra or {}).items() if it is not None}
        try:
            kind = polled.type_named(self.type)
            source = kind.model_validate(given)
        except BlockError as error:
            raise InputError({"type": str(error)}) from None
        except ValidationError as error:
            problems = {str((*it["loc"], "trigger")[0]): it for it in error.errors()}
            raise InputError({key: explain(it, kind) for key, it in problems.items()}) from None
        for name, uses in connections_in(shape_of(kind), given):
            if obstacle := obstacle_to_using(name, uses):
                raise InputError({"connection": obstacle})
        return source


class TriggerOut(Schema):
    trigger_id: str
    workflow_id: str
    type: str
    description: str
    fields: dict[str, Any]
    parameter: str
    every_seconds: int
    enabled: bool
    error: str | None = Field(None, description="Why it starts no runs, if it does not.")
    failures: int
    polled_at: datetime | None
    next_poll_at: datetime | None
    created_at: datetime


@router.post("/workflows/{workflow_id}/triggers", auth=BUILDER, response=TriggerOut)
def create_trigger(request: HttpRequest, workflow_id: str, body: NewTrigger) -> TriggerOut:
    workflow, source = get_object_or_404(Workflow, pk=workflow_id), body.source()
    if workflow.live is None:
        raise InputError({"workflow": "This workflow is only a draft. Publish it first."})
    parameters = parameters_of(workflow.live)
    fitting = [it.key for it in polled.fitting_parameters(type(source), parameters)]
    if not body.parameter and len(fitting) > 1:
        raise InputError({"parameter": f"Say which one it fills: {', '.join(fitting)}."})
    key = body.parameter or "".join(fitting)
    if misfit := polled.misfit_of_trigger(body.type, key, parameters):
        raise InputError({"parameter": misfit})
    by = caller_of(request)
    trigger = PolledTrigger(
        workflow=workflow, parameter=key, every_seconds=body.every_seconds, owner=str(by)
    )
    polled.add_trigger(trigger, source, by, include_existing=body.include_existing)
    return _described(trigger)


@router.get("/workflows/{workflow_id}/triggers", response=list[TriggerOut])
def list_workflow_triggers(request: HttpRequest, workflow_id: str) -> list[TriggerOut]:
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    return list(map(_described, workflow.triggers.order_by("-created_at")))


@router.get("/triggers", response=list[TriggerOut])
def list_triggers(request: HttpRequest, page: Query[Page]) -> list[TriggerOut]:
    newest = PolledTrigger.objects.select_related("workflow__live").order_by("-created_at")
    return list(map(_described, page.of(newest)))


@router.get("/triggers/{trigger_id}", response=TriggerOut)
def get_trigger(request: HttpRequest, trigger_id: str) -> TriggerOut:
    return _described(get_object_or_404(PolledTrigger, pk=trigger_id))


@router.post("/triggers/{trigger_id}/{action}", auth=BUILDER, response=TriggerOut)
def switch_trigger(
    request: HttpRequest, trigger_id: str, action: Literal["enable", "disable"]
) -> TriggerOut:
    trigger = get_object_or_404(PolledTrigger, pk=trigger_id)
    polled.set_enabled(trigger, action == "enable", caller_of(request))
    return _described(trigger)


@router.delete("/triggers/{trigger_id}", auth=BUILDER, response={204: None})
def delete_trigger(request: HttpRequest, trigger_id: str) -> None:
    polled.delete_trigger(get_object_or_404(PolledTrigger, pk=trigger_id), caller_of(request))


def _described(trigger: PolledTrigger) -> TriggerOut:
    return TriggerOut(
        trigger_id=trigger.id,
        workflow_id=trigger.workflow_id,
        type=trigger.type,
        description=polled.sentence_of(trigger),
        fields=trigger.fields,
        parameter=trigger.parameter,
        every_seconds=trigger.every_seconds,
        enabled=trigger.wake_at is not None,
        error=polled.obstacle_to_trigger(trigger) or trigger.error or None,
        failures=trigger.failures,
        polled_at=trigger.polled_at,
        next_poll_at=trigger.wake_at,
        created_at=trigger.created_at,
    )
