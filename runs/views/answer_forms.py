"""The form for each kind of request."""

from typing import Any

from django.http import HttpRequest
from django.utils.text import capfirst

from blocks.language.parameters import InputError, Parameter, convert_inputs
from blocks.language.values import to_text
from runs.answers import fields_of
from runs.models import RunWait
from runs.views.forms import parameter_form

KINDS: dict[type, Any] = {bool: "boolean", int: "number", float: "number", str: "string"}
COMMENT = Parameter(key="comment", title="Comment", required=False)


class AnswerForm:
    def __init__(self, waiting: RunWait, request: HttpRequest) -> None:
        self.waiting, self.sent = waiting, request.POST
        self.shown, self.editable = waiting.info, dict[str, Any]()
        parameters = fields_of(waiting)
        if waiting.kind == "approval":
            self.shown, self.editable = _split(waiting.info.get("data"))
            parameters = [*self._data_fields(), COMMENT]
        elif waiting.kind == "interrupted":
            self.shown = waiting.info.get("values") or None
        elif waiting.form.get("browser"):
            self.shown = None  # It is a sentence, and the page says it.
        elif not parameters:
            is_tool = waiting.kind == "tool"
            title = "The tool's result, as JSON" if is_tool else "Your answer"
            kind: Any = "json" if is_tool else "string"
            parameters = [Parameter(key="data", type=kind, title=title, required=is_tool)]
        self.parameters = parameters
        self.fields = parameter_form(parameters, request)

    def is_valid(self) -> bool:
        return self._is_decided or self.fields.is_valid()

    @property
    def _is_decided(self) -> bool:
        """Whether a button is the whole answer."""
        is_about_browser = self.waiting.form.get("browser") and "decision" in self.sent
        return self.waiting.kind == "interrupted" or bool(is_about_browser)

    def given(self) -> dict[str, Any]:
        """The answer as the API would get it. Raises `InputError`."""
        if self._is_decided:
            return {"decision": self.sent.get("decision")}
        typed = self.fields.given()
        if self.waiting.kind == "approval":
            return self._approval(typed)
        if fields_of(self.waiting):
            return {"data": typed}
        return convert_inputs(self.parameters, typed)

    def _data_fields(self) -> list[Parameter]:
        return [
            Parameter(
                key=f"data_{index}",
                title=capfirst(name.replace("_", " ")) or "Data",
                type=KINDS.get(type(value), "string" if value is None else "json"),
                default=value,
                required=False,
            )
            for index, (name, value) in enumerate(self.editable.items())
        ]

    def _approval(self, typed: dict[str, Any]) -> dict[str, Any]:
        if self.sent.get("decision") not in ("approve", "reject"):
            raise InputError({"decision": "Choose one of the two buttons."})
        data = self.waiting.info.get("data")
        # The buttons in lists send no fields, and change no data.
        if "with-data" in self.sent:
            values = convert_inputs(self.parameters, typed)
            edits = {
                name: values[f"data_{index}"]
                for index, (name, before) in enumerate(self.editable.items())
                if to_text(values[f"data_{index}"]) != to_text(before).strip()
            }
            data = data | edits if isinstance(data, dict) else edits.get("", data)
        approved = self.sent["decision"] == "approve"
        return {"approved": approved, "comment": typed.get("comment"), "data": data}


def _split(data: Any) -> tuple[Any, dict[str, Any]]:
    """An approval's data: what is shown as a table, and what can be changed, by name."""
    if isinstance(data, dict):
        return {key: it for key, it in data.items() if isinstance(it, list | dict)}, dict(data)
    return data if isinstance(data, list) else None, {} if data is None else {"": data}
