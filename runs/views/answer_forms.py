"""The form for each kind of request."""

from typing import Any

from django.http import HttpRequest

from blocks.language.parameters import InputError, Parameter, convert_inputs
from runs.answers import decided_data, fields_of
from runs.models import RunWait
from runs.views.approval_data import Corrections, FileLink
from runs.views.forms import parameter_form

COMMENT = Parameter(key="comment", title="Comment", required=False)


class AnswerForm:
    def __init__(self, waiting: RunWait, request: HttpRequest, link_to: FileLink) -> None:
        self.waiting, self.sent = waiting, request.POST
        self.shown = waiting.info
        self.data: Corrections | None = None
        parameters = fields_of(waiting)
        if waiting.kind == "approval":
            self.shown, parameters = None, [COMMENT]
            self.data = Corrections(decided_data(waiting), request.POST, link_to)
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

    def _approval(self, typed: dict[str, Any]) -> dict[str, Any]:
        assert self.data is not None
        if self.sent.get("decision") not in ("approve", "reject"):
            raise InputError({"decision": "Choose one of the two buttons."})
        approved, data = self.sent["decision"] == "approve", self.data.corrected()
        if approved and self.data.has_errors:
            raise InputError({"Nothing was decided": "mend what is marked above."})
        return {"approved": approved, "comment": typed.get("comment"), "data": data}
