"""The credentials page. A secret goes in through it, and never comes back out."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from accounts.access import needs
from accounts.audit import audit
from accounts.connections import readable_connection
from accounts.credentials import CredentialValues, opened, save_credential
from accounts.forms import AsksAgainForm, SecretText
from accounts.models import Role, StoredCredential
from accounts.typed_forms import KEEP
from accounts.views.connections import connection_page
from blocks.connections import ConnectionSpec
from blocks.errors import BlockError
from blocks.secrets import Credential
from blocks.workflows.registry import connection_types


def _hidden_input() -> forms.PasswordInput:
    return forms.PasswordInput({"autocomplete": "new-password"})


class CredentialForm(AsksAgainForm):
    name = forms.CharField(
        max_length=200, help_text="What workflows call it, like supplier_portal."
    )

    def __init__(self, data: Any, name: str | None, before: Credential | None) -> None:
        shown = {"username": before.username, "sites": ", ".join(before.sites)} if before else {}
        super().__init__(data, initial=shown | {"name": name})
        self.before = before
        if name:
            self.fields["name"].disabled = True
            self.fields["name"].help_text = "Workflows know it by this name, so it stays."

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        is_new = not self.fields["name"].disabled
        if is_new and StoredCredential.objects.filter(name=name).exists():
            raise forms.ValidationError("There already is a credential of this name.")
        return name

    def values(self) -> dict[str, Any]:
        raise NotImplementedError

    def save(self) -> bool:
        if not self.is_valid():
            return False
        try:
            save_credential(self.cleaned_data["name"], CredentialValues(**self.values()))
        except ValidationError as error:
            for problem in error.errors():
                field = str(problem["loc"][0]) if problem["loc"] else None
                self.add_error(field, problem["msg"].removeprefix("Value error, "))
        return not self.errors


class PasswordForm(CredentialForm):
    username = forms.CharField(required=False, widget=forms.TextInput({"autocomplete": "off"}))
    password = forms.CharField(required=False, strip=False, widget=_hidden_input())
    totp = forms.CharField(
        label="Two-factor setup key",
        required=False,
        widget=_hidden_input(),
        help_text="Only for two-factor sign-in: the key shown beside the site's QR code.",
    )
    drop_totp = forms.BooleanField(label="Remove the stored setup key", required=False)
    certificate = forms.CharField(
        label="Client certificate",
        required=False,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false", "autocomplete": "off"}),
        help_text="Only if the site asks the browser for one: it and its private key, as PEM.",
    )
    drop_certificate = forms.BooleanField(label="Remove the stored certificate", required=False)
    sites = forms.CharField(
        required=False,
        help_text="Where the password may be typed, like portal.example.com, with commas between "
        "them. Empty: the site on which a run first uses it.",
    )

    def __init__(self, data: Any, name: str | None, before: Credential | None) -> None:
        super().__init__(data, name, before)
        self.fields["certificate"].widget.format_value = lambda value: None
        if before:
            self.fields["password"].help_text = KEEP
        elif data and not data.get("certificate"):
            self.fields["password"].required = True
        if before and before.certificate:
            self.fields["certificate"].help_text = KEEP
        else:
            del self.fields["drop_certificate"]
        if before and before.totp:
            self.fields["totp"].help_text = KEEP
        else:
            del self.fields["drop_totp"]

    def values(self) -> dict[str, Any]:
        given, before = self.cleaned_data, self.before or Credential("")
        return {
            "username": given["username"],
            "password": given["password"] or before.password,
            "totp": given["totp"] or ("" if given.get("drop_totp") else before.totp),
            "certificate": given["certificate"]
            or ("" if given.get("drop_certificate") else before.certificate),
            "sites": given["sites"],
        }


class SecretForm(CredentialForm):
    secret_value = forms.CharField(
        label="Secret",
        widget=SecretText({"rows": 4, "spellcheck": "false", "autocomplete": "off"}),
        help_text="An API key, a webhook address or a private key. It cannot be shown again.",
    )

    def values(self) -> dict[str, Any]:
        secret = self.cleaned_data["secret_value"].replace("\r\n", "\n")
        return {"secret_value": secret, "sites": list(self.before.sites) if self.before else []}


def _readable(stored: StoredCredential) -> Credential | None:
    try:
        return opened(stored)
    except BlockError:
        return None


def _line(stored: StoredCredential) -> dict[str, Any]:
    """What the list may show of a credential."""
    credential = _readable(stored)
    line = {"id": stored.pk, "name": stored.name, "modified_at": stored.modified_at}
    if credential is None:
        return line | {"is_unreadable": True}
    if credential.type:
        return line | {"type": credential.type, "kept": readable_connection(stored)}
    return line | {
        "is_secret": bool(credential.secret_value),
        "username": credential.username,
        "has_codes": bool(credential.totp),
        "sites": credential.sites,
    }


def _types() -> list[tuple[ConnectionSpec, str | None]]:
    return [(kind.spec, kind.__doc__) for kind in connection_types().values()]


@needs(Role.BUILDER)
def credential_list(request: HttpRequest) -> HttpResponse:
    lines = list(map(_line, StoredCredential.objects.order_by("name")))
    return render(request, "accounts/credentials.html", {"lines": lines, "types": _types()})


@needs(Role.BUILDER)
@sensitive_post_parameters()
def edit_credential(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    stored = None if pk is None else get_object_or_404(StoredCredential, pk=pk)
    before = _readable(stored) if stored else None
    if kind := connection_types().get(before.type if before else request.GET.get("type", "")):
        return connection_page(request, kind, stored)
    is_secret = bool(before.secret_value) if before else request.GET.get("kind") == "secret"
    form = (SecretForm if is_secret else PasswordForm)(
        request.POST if request.method == "POST" else None, stored.name if stored else None, before
    )
    if form.save():
        audit(request.user, "Saved the credential", form.cleaned_data["name"])
        messages.success(request, f'Saved "{form.cleaned_data["name"]}".')
        return redirect("credentials")
    shown = {"form": form, "id": pk, "name": stored.name if stored else ""}
    choice = {"is_secret": is_secret, "may_choose_kind": before is None}
    return render(request, "accounts/credential.html", shown | choice)


@needs(Role.BUILDER)
@require_POST
def delete_credential(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(StoredCredential, pk=pk)
    stored.delete()
    audit(request.user, "Deleted the credential", stored.name)
    messages.success(request, f'Deleted "{stored.name}".')
    return redirect("credentials")
