"""Forms made from parameters: a run's inputs, and the fields of a question."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest

from accounts.credentials import credential_names
from accounts.forms import UNSHOWN, AsksAgainForm
from blocks.language.parameters import InputError, Parameter
from blocks.language.values import to_text
from runs.uploads import Upload


class ParameterForm(AsksAgainForm):
    """Its values are text as typed. `convert_inputs` gives them their types."""

    def __init__(
        self, parameters: Sequence[Parameter], *args: Any, values: Mapping[str, Any], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.earlier = fitting(parameters, values)
        asked = {f"{it.key}:{it.type}": it for it in parameters if not it.hidden}
        for parameter in asked.values():
            self.fields[parameter.key] = _field(parameter, self.earlier.get(parameter.key))
        self.asked_keys = " ".join(asked)
        shown = set(self.data.get("asked-keys", self.asked_keys).split())
        self.is_outdated = shown != set(asked)
        if self.is_outdated:
            changed = [parameter.key for name, parameter in asked.items() if name not in shown]
            new = {key: self.fields[key].initial for key in changed}
            self.data = {key: self.data[key] for key in self.data} | new

    def clean(self) -> dict[str, Any] | None:
        if self.is_outdated:
            self.add_error(
                None,
                "The workflow has changed since this page was opened, so nothing was sent or "
                "saved. Check the fields, and try again.",
            )
        return super().clean()

    def given(self) -> dict[str, Any]:
        """The inputs of a valid form."""
        given: dict[str, Any] = {}
        for key, value in self.cleaned_data.items():
            if isinstance(value, UploadedFile) and value.file:
                given[key] = Upload(value.file, value.name)
            elif not value and isinstance(self.fields[key].widget, UNSHOWN):
                given[key] = self.earlier.get(key)
            elif isinstance(value, str) and not isinstance(self.fields[key], forms.ChoiceField):
                # An emptied text field means no text; it does not bring the default back.
                given[key] = value.replace("\r\n", "\n") or (
                    "" if self.fields[key].initial and key in self.data else None
                )
            else:
                given[key] = None if value == "" else value
        return given

    def show(self, error: InputError) -> None:
        for key, problem in error.problems.items():
            if key in self.fields:
                self.add_error(key, problem)
            else:
                self.add_error(None, f"{key}: {problem}")


def fitting(parameters: Sequence[Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """Earlier values, without those that a change to their parameter has made unusable."""
    kept = {}
    for parameter in parameters:
        with suppress(ValueError):
            if not parameter.is_blank(value := values.get(parameter.key)):
                parameter.convert(value)
                kept[parameter.key] = value
    return kept


def parameter_form(
    parameters: Sequence[Parameter], request: HttpRequest, values: Mapping[str, Any] | None = None
) -> ParameterForm:
    """A form, bound if `request` is a POST. `values` are shown in place of the defaults."""
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    return ParameterForm(parameters, *sent, values=values or {})


def _field(parameter: Parameter, earlier: Any) -> forms.Field:
    value = parameter.default if earlier is None else earlier
    common: dict[str, Any] = {
        "label": parameter.title or parameter.key.replace("_", " ").capitalize(),
        "help_text": parameter.description or "",
        "required": parameter.is_required,
    }
    if parameter.type == "boolean":
        is_on = not parameter.is_blank(value) and parameter.convert(value)
        common["required"] = False
        return forms.BooleanField(initial=is_on, **common)
    if parameter.type == "file":
        if earlier:
            name = earlier if isinstance(earlier, str) else earlier.get("filename", "the same file")
            common |= {"required": False, "help_text": f"Unless you choose one: {name}"}
        return forms.FileField(allow_empty_file=True, **common)
    if parameter.type == "secret":
        if earlier:
            common |= {"required": False, "help_text": "Left empty, it stays as it is."}
        widget = forms.PasswordInput({"autocomplete": "off"})
        return forms.CharField(widget=widget, strip=False, **common)
    if parameter.choices or parameter.type == "credential":
        options = [to_text(choice) for choice in parameter.choices or credential_names()]
        if not options:
            common["help_text"] += " Add one on the Credentials page first."
        choices = [("", "Choose…"), *((option, option) for option in options)]
        return forms.ChoiceField(choices=choices, initial=to_text(value), **common)
    return _text_field(parameter, value, common)


def _text_field(parameter: Parameter, value: Any, common: dict[str, Any]) -> forms.Field:
    text = to_text(value)
    widget: forms.Widget = forms.TextInput()
    if parameter.type == "json" and not isinstance(value, str | None):
        text = json.dumps(value, indent=2, ensure_ascii=False)
    if parameter.type == "json" or "\n" in text:
        widget = forms.Textarea({"rows": 6})
    elif parameter.type == "date":
        widget, text = forms.TextInput({"type": "date"}), text and parameter.convert(text)
    elif parameter.type in ("integer", "number"):
        widget = forms.NumberInput({"step": 1 if parameter.type == "integer" else "any"})
    return forms.CharField(widget=widget, initial=text, **common)
