"""The names that a run gives to expressions: inputs, constants, `secrets` and `run`."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from blocks.context import File, RunInfo
from blocks.errors import BlockError
from blocks.language.expressions.library import LIBRARY
from blocks.language.workflow import Workflow
from blocks.secrets import Secrets
from runs.models import Run


class SecretsByName(Mapping[str, Any]):
    """`secrets`: a plain secret is its placeholder, a password credential an object."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets

    def __getitem__(self, name: str) -> Any:
        try:
            shown = self._secrets.placeholders(str(name))
        except BlockError:
            if name in self._secrets.names():
                raise
            raise KeyError(name) from None
        return shown.get("secret_value", shown)

    def __iter__(self) -> Iterator[str]:
        return iter(self._secrets.names())

    def __len__(self) -> int:
        return len(self._secrets.names())


def input_values(run: Run, info: RunInfo, secrets: Secrets) -> dict[str, Any]:
    values = dict(run.inputs)
    for parameter in info.workflow.parameters:
        if parameter.type == "credential" and values.get(parameter.key) is not None:
            values[parameter.key] = secrets.placeholders(values[parameter.key])
    return values


def first_value(inputs: dict[str, Any], workflow: Workflow) -> dict[str, Any]:
    """What the first block sees as `_`. A workflow that takes any input sees only what came."""
    if not workflow.extra_inputs:
        return inputs
    declared = {parameter.key for parameter in workflow.parameters}
    return {key: it for key, it in inputs.items() if it is not None or key not in declared}


def input_names(inputs: dict[str, Any], workflow: Workflow) -> dict[str, Any]:
    """Only the author may hide a function with a name; whoever starts a run may not."""
    declared = {parameter.key for parameter in workflow.parameters}
    named = {key: it for key, it in inputs.items() if key in declared or key not in LIBRARY}
    return named | workflow.constants


def run_names(
    run: Run, info: RunInfo, secrets: Secrets, files: list[File], inputs: dict[str, Any]
) -> dict[str, Any]:
    assert run.started_at is not None
    # A late or resumed run still works on the day that it was meant for.
    today = (run.due_at or run.started_at).astimezone(ZoneInfo(info.workflow.timezone)).date()
    month_end = today.replace(day=1) - timedelta(days=1)
    return {
        "secrets": SecretsByName(secrets),
        "run": {
            "id": run.id,
            "url": info.url,
            "files": files,
            "inputs": inputs,
            "started_at": run.started_at.isoformat(),
            "started_by": run.started_by,
            "due_at": run.due_at and run.due_at.isoformat(),
            "today": today.isoformat(),
            "last_month": {
                "start": month_end.replace(day=1).isoformat(),
                "end": month_end.isoformat(),
            },
            "status": "running",  # Finally blocks see how the main flow ended.
            "failure_reason": None,
        },
        "workflow_title": info.workflow.title,
        "workflow_id": run.workflow_id,
        "workflow_permanent_id": run.workflow_id,
        "workflow_run_id": run.id,
        "browser_session_id": None,
        "current_date": run.started_at.date().isoformat(),
    }
