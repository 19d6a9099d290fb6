"""Keeps schedules, links and alerts in step when a version is published or a member leaves."""

from collections.abc import Iterator
from typing import Any

from django.dispatch import receiver

from accounts.audit import audit
from accounts.encryption import decrypt, encrypt
from accounts.members import member_removed
from blocks.wording import counted
from builder.models import Version, Workflow
from builder.publishing import Consequence, version_changes
from runs.models import Alert, PolledTrigger, RunWait, Schedule
from runs.start import misfit_of, parameters_of
from runs.triggers.endpoints import obstacle_to_endpoint
from runs.triggers.polled import misfit_of_trigger, sentence_of
from runs.triggers.schedules import inputs_of, name_of, rule_of


@receiver(version_changes)
def _follow_version(
    workflow: Workflow, version: Version, renames: dict[str, str], applies: bool, **_: Any
) -> list[Consequence]:
    found = []
    for schedule in workflow.schedules.order_by("created_at"):
        name = f'The schedule "{rule_of(schedule).sentence}"'
        inputs = inputs_of(schedule)
        changes = list(_carry_over(inputs, workflow, version, renames))
        found += [Consequence(f"{name} {change}", breaks=False) for change in changes]
        if misfit := misfit_of(version, inputs):
            found.append(Consequence(f"{name} cannot start until it is edited. {misfit}", True))
        if applies and changes:
            Schedule.objects.filter(pk=schedule.pk).update(encrypted=encrypt(inputs))
    for trigger in workflow.triggers.all():
        parameter = renames.get(trigger.parameter, trigger.parameter)
        if misfit := misfit_of_trigger(trigger.type, parameter, parameters_of(version)):
            text = f'The trigger "{sentence_of(trigger)}" cannot start a run. {misfit}'
            found.append(Consequence(text, breaks=True))
        if applies:
            workflow.triggers.filter(pk=trigger.pk).update(parameter=parameter)
    for address in workflow.addresses.all():
        credentials = {renames.get(key, key): it for key, it in address.credentials.items()}
        if obstacle := obstacle_to_endpoint(version, credentials):
            found.append(Consequence(f"The {address.kind} cannot start a run. {obstacle}", True))
        for old, new in renames.items() if address.kind == "webhook" else ():
            text = f'Programs that call the webhook must send "{new}" in place of "{old}".'
            found.append(Consequence(text, breaks=True))
        if applies:
            workflow.addresses.filter(pk=address.pk).update(credentials=credentials)
    return found


def _carry_over(
    inputs: dict[str, Any], workflow: Workflow, version: Version, renames: dict[str, str]
) -> Iterator[str]:
    """Changes `inputs` to fit the new version, and says how."""
    assert workflow.live is not None
    before = {it.key: it.type for it in parameters_of(workflow.live)}
    after = {it.key: it.type for it in parameters_of(version)}
    # It may be a rename after all, and dropping the value would then run with a default.
    has_new_keys = bool(after.keys() - before.keys() - set(renames.values()))
    for key in [key for key in inputs if key in before]:
        new = renames.get(key, key)
        if new in after and before[key] == "secret" and after[new] != "secret":
            del inputs[key]
            yield f'forgets its "{key}", which was a secret and would now be shown.'
        elif new != key:
            inputs[new] = inputs.pop(key)
            yield f'keeps its "{key}" as "{new}".'
        elif key not in after and not has_new_keys and not version.document.get("extra_inputs"):
            del inputs[key]
            yield f'goes on without its "{key}".'


@receiver(member_removed)
def _hand_over(email: str, by: str, **_: Any) -> list[str]:
    schedules = list(Schedule.objects.filter(owner=email))
    Schedule.objects.filter(owner=email).update(owner=by)
    for schedule in schedules:
        audit(by, f"Took over from {email}"[:100], name_of(schedule))
    triggers = PolledTrigger.objects.filter(owner=email).update(owner=by)
    workflows = Workflow.objects.filter(owner=email).update(owner=by)
    alerts = [it for it in Alert.objects.all() if decrypt(it.encrypted).lower() == email]
    for alert in alerts:
        audit(by, "Removed the alert to", f"{email} ({alert.workflow})")
        alert.delete()
    owned = ((len(schedules), "schedule"), (triggers, "trigger"), (workflows, "workflow"))
    told = [f"You now own their {counted(count, noun)}." for count, noun in owned if count]
    return [*told, f"Their {counted(len(alerts), 'alert')} ended."] if alerts else told


@receiver(member_removed)
def _name_stranded_approvals(email: str, **_: Any) -> list[str]:
    waiting = RunWait.objects.filter(kind="approval", state=RunWait.State.OPEN)
    runs = [it.run for it in waiting if it.form.get("approvers") == [email]]
    if not runs:
        return []
    named = "; ".join(f"{run.workflow}, {str(run).lower()}" for run in runs[:10])
    return [
        f"Only they could decide {counted(len(runs), 'waiting approval')} ({named}). "
        "Name someone else in the workflow, then cancel each run and retry it."
    ]
