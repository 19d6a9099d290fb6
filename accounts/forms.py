"""A form for passwords and files, which come back empty when the form comes back with an error."""

from typing import Any

from django import forms


class SecretText(forms.Textarea):
    """A secret of several lines."""

    def format_value(self, value: Any) -> None:
        return None


UNSHOWN = (forms.FileInput, forms.PasswordInput, SecretText)


class AsksAgainForm(forms.Form):
    """An empty box often means "keep the stored one", which must not swallow what was entered."""

    @property
    def emptied(self) -> list[str]:
        """The fields that were filled in, now or before an earlier error."""
        return [
            field.name
            for field in self
            if isinstance(field.field.widget, UNSHOWN)
            and (field.data or f"emptied-{field.html_name}" in self.data)
        ]

    def clean(self) -> dict[str, Any] | None:
        for name in self.emptied:
            if not self[name].data and name not in self.errors:
                self.add_error(name, "What you entered here was not saved. Enter it again.")
        return super().clean()
