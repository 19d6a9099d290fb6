"""Fills the fields of a PDF form, and reads them back to be sure."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from pypdf import PdfReader, PdfWriter

from blocks.errors import did_you_mean
from blocks.language.rules import folded, is_empty
from blocks.language.values import to_text
from blocks.services.documents.base import RefusedValueError
from blocks.services.documents.pdf_pages import opened, saved

PUSH_BUTTON, RADIO, EDITABLE = 1 << 16, 1 << 15, 1 << 18


@dataclass(frozen=True)
class FormField:
    name: str
    caption: str
    choices: dict[str, str]  # What each is called, and what is stored for it.
    is_tick_box: bool
    longest: int | None

    def stored(self, value: Any) -> str:
        text = to_text(value)
        if self.is_tick_box:
            ticked = next(iter(self.choices.values()), "/Yes")
            return ticked if self._is_yes(value) else "/Off"
        if self.choices and text:
            known = {folded(it): kept for name, kept in self.choices.items() for it in (name, kept)}
            if folded(text) not in known:
                listed = ", ".join(list(self.choices)[:20])
                raise RefusedValueError(f'"{self.name}" has no choice "{text}". It has: {listed}.')
            return known[folded(text)]
        if self.longest and len(text) > self.longest:
            raise RefusedValueError(f'"{self.name}" takes at most {self.longest} characters.')
        return text

    def _is_yes(self, value: Any) -> bool:
        if is_empty(value) or folded(value) in ("x", *map(folded, self.choices)):
            return not is_empty(value)
        try:
            return TypeAdapter(bool).validate_python(folded(value))
        except ValueError:
            message = f'"{self.name}" is a tick box, and "{to_text(value)}" is neither yes nor no.'
            raise RefusedValueError(message) from None


def fields_in(content: bytes, _filename: str, password: str | None) -> list[FormField]:
    with opened(content, password) as reader:
        fields = [
            _described(name, field)
            for name, field in (reader.get_fields() or {}).items()
            if field.get("/FT") in ("/Tx", "/Btn", "/Ch") and not field.get("/Ff", 0) & PUSH_BUTTON
        ]
    if not fields:
        raise RefusedValueError("It has no form fields. Only a fillable form can be filled.")
    return fields


def _described(name: str, field: Any) -> FormField:
    flags, choices = field.get("/Ff", 0), {}
    if field["/FT"] == "/Btn":
        choices = {state[1:]: str(state) for state in field.get("/_States_", []) if state != "/Off"}
    elif not flags & EDITABLE:
        pairs = (it if isinstance(it, list) else (it, it) for it in field.get("/Opt", []))
        choices = {str(shown): str(kept) for kept, shown in pairs}
    longest = field.indirect_reference and field.indirect_reference.get_object().get("/MaxLen")
    is_tick_box = field["/FT"] == "/Btn" and not flags & RADIO
    return FormField(
        name, str(field.get("/TU", "")), choices, is_tick_box, longest and int(longest)
    )


def fill(content: bytes, filename: str, values: dict[str, Any], password: str | None) -> bytes:
    fields = fields_in(content, filename, password)
    stored = {}
    for name, value in values.items():
        field = _named(fields, name)
        stored[field.name] = field.stored(value)
    with opened(content, password) as reader:
        writer = PdfWriter(clone_from=reader)
        form: Any = writer.root_object["/AcroForm"]
        form.pop("/XFA", None)  # Acrobat would show this second copy of the form, unfilled.
        # The form's font may lack a sign. Viewers are then asked to draw the text in their own.
        needs_fonts = not "".join(stored.values()).isascii()
        writer.update_page_form_field_values(None, stored, auto_regenerate=needs_fonts)
        filled = saved(writer)
    with opened(filled) as reader:
        _require_held(reader, stored)
    return filled


def _named(fields: list[FormField], name: str) -> FormField:
    """By its full name, else by its caption or the last part of its name."""
    fitting = [field for field in fields if field.name == name] or [
        field
        for field in fields
        if folded(name) in (folded(field.caption), folded(field.name.rpartition(".")[2]))
    ]
    if len(fitting) == 1:
        return fitting[0]
    names = [field.name for field in fitting or fields]
    listed = f"It has: {', '.join(names[:30])}."
    if fitting:
        raise RefusedValueError(f'Several fields are called "{name}". {listed}')
    raise RefusedValueError(f'It has no field "{name}". {did_you_mean(name, names) or listed}')


def _require_held(reader: PdfReader, stored: dict[str, str]) -> None:
    held = reader.get_fields() or {}
    for name, value in stored.items():
        if str(held[name].get("/V", "")) != value:
            raise RefusedValueError(f'The field "{name}" did not take "{value}".')
