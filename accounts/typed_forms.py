"""A page's form, made from the fields of a connection or trigger type."""

from collections.abc import Mapping
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from django import forms
from django.forms import BoundField
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from accounts.connections import connections_for
from accounts.forms import AsksAgainForm, SecretText
from blocks.connections import Choices, Secret, Uses
from blocks.fields import Advanced, Control
from blocks.language.shapes import Shape, shape_of

KEEP = "Leave it empty to keep the stored one."


class TypedForm(AsksAgainForm):
    def __init__(self, data: Any, model: type[BaseModel], before: Mapping[str, Any]) -> None:
        super().__init__(data)
        self.model, self.before = model, before
        self.rare: set[str] = set()
        for name, info in model.model_fields.items():
            self._add(name, info, shape_of(model).part(name))

    @property
    def common_fields(self) -> list[BoundField]:
        return [field for field in self if field.name not in self.rare]

    @property
    def rare_fields(self) -> list[BoundField]:
        return [field for field in self if field.name in self.rare]

    def given(self) -> dict[str, Any]:
        """The type's fields. One that was left empty takes its default."""
        values = {}
        for name in self.model.model_fields:
            value = self.cleaned_data[name]
            is_kept = not value and not self.cleaned_data.get(f"drop_{name}")
            if is_kept and Secret() in shape_of(self.model).part(name).marks:
                value = self.before.get(name)
            if value not in (None, ""):
                values[name] = value.replace("\r\n", "\n") if isinstance(value, str) else value
        return values

    def show(self, error: ValidationError) -> None:
        for problem in error.errors():
            name = str(problem["loc"][0]) if problem["loc"] else ""
            text = problem["msg"].removeprefix("Value error, ")
            self.add_error(name if name in self.fields else None, text)

    def _add(self, name: str, info: FieldInfo, shape: Shape) -> None:
        default = None if info.is_required() else info.get_default(call_default_factory=True)
        field = self.fields[name] = _field_for(info, shape)
        field.label, field.help_text = info.title or name, info.description or ""
        field.required = info.is_required() and not isinstance(field, forms.BooleanField)
        stored = self.before.get(name, default)
        if not shape.mark(Secret):
            field.initial = ", ".join(stored) if isinstance(stored, list) else stored
        elif stored:
            field.required, field.help_text = False, KEEP
            if not info.is_required():
                label = f"Remove the stored {field.label.lower()}"
                self.fields[f"drop_{name}"] = forms.BooleanField(label=label, required=False)
        if shape.mark(Advanced):
            self.rare |= {name, f"drop_{name}"}


def _field_for(info: FieldInfo, shape: Shape) -> forms.Field:
    kind: Any = info.annotation
    if NoneType in get_args(kind):
        kind = get_args(kind)[0]
    is_long = Control("multiline") in shape.marks
    plain = {"autocomplete": "off", "spellcheck": "false"}
    if shape.mark(Secret):
        line = forms.PasswordInput({"autocomplete": "new-password"})
        return forms.CharField(
            strip=False, widget=SecretText(plain | {"rows": 4}) if is_long else line
        )
    if uses := shape.mark(Uses):
        names = connections_for(uses)
        return forms.ChoiceField(choices=[("", "Choose…"), *zip(names, names, strict=True)])
    if get_origin(kind) is Literal:
        known = [(it, str(it).replace("_", " ").capitalize()) for it in get_args(kind)]
        return forms.ChoiceField(choices=[("", "Not chosen"), *known] if shape.optional else known)
    if kind is bool:
        return forms.BooleanField()
    if kind in (int, float):
        return forms.IntegerField() if kind is int else forms.FloatField()
    if choices := shape.mark(Choices):
        plain["data-choices"] = choices.what
    return forms.CharField(widget=forms.Textarea(plain) if is_long else forms.TextInput(plain))
