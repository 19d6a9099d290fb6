"""The settings page: mail, model and allowed hosts."""

import os
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.access import needs_installation_admin
from accounts.audit import audit
from accounts.installation import current_settings, store_setting, variable_for
from accounts.probes import probe, try_host, try_mail, try_model
from accounts.workspaces import everywhere

HIDDEN = "••••••••"


class SettingsForm(forms.Form):
    smtp_url = forms.CharField(
        label="Mail server",
        help_text="smtp+tls://user:password@host:587 (STARTTLS), smtps://…:465 or smtp://…:25",
    )
    mail_from = forms.CharField(label="Send mail as", help_text="Like workflows@example.com.")
    model = forms.CharField(
        label="Model", help_text="provider:name, or with an address below, the model's name there."
    )
    model_url = forms.CharField(
        label="Model server", help_text="Any OpenAI-compatible server, such as Ollama."
    )
    model_key = forms.CharField(label="Model key")
    allow_hosts = forms.CharField(
        label="Allowed hosts",
        help_text="Private hosts or ranges that workflows may reach, with commas between them, "
        "like erp.internal:8443, 10.1.0.0/16.",
    )
    retention_days = forms.RegexField(
        r"^[1-9][0-9]{0,4}$",
        label="Delete runs after this many days",
        help_text="With their files and screenshots. Empty: keep them. Waiting runs always stay.",
        error_messages={"invalid": "Give a number of days, like 90."},
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.current = current_settings()
        for name, field in self.fields.items():
            field.required, field.initial = False, _disguised(name, getattr(self.current, name))
            if os.environ.get(variable_for(name)):
                field.disabled = True
                field.help_text = f"Set by the variable {variable_for(name)}."

    def clean_smtp_url(self) -> str:
        url: str = self.cleaned_data["smtp_url"]
        if url and not url.startswith(("smtp://", "smtp+tls://", "smtps://")):
            raise forms.ValidationError("Start with smtp+tls://, smtps:// or smtp://.")
        return url.replace(HIDDEN, _password_in(self.current.smtp_url))


def _password_in(url: str) -> str:
    try:
        return urlsplit(url).password or ""
    except ValueError:
        return ""


def _disguised(name: str, value: str) -> str:
    """Secrets go into the page as dots, and never come back out."""
    if name == "smtp_url" and (password := _password_in(value)):
        return value.replace(f":{password}@", f":{HIDDEN}@")
    return HIDDEN if name == "model_key" and value else value


@needs_installation_admin
def settings_page(request: HttpRequest) -> HttpResponse:
    form = SettingsForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/settings.html", {"form": form})
    for name in form.changed_data:
        store_setting(name, form.cleaned_data[name])
    if form.changed_data:
        with everywhere():
            audit(request.user, "Changed the settings", ", ".join(form.changed_data))
    saved = current_settings()
    tests = {
        "mail": lambda: try_mail(saved, str(request.user)),
        "model": lambda: try_model(saved),
        "host": lambda: try_host(saved, request.POST.get("try", "").strip()),
    }
    test = tests.get(request.POST.get("test", ""))
    works, text = probe(test()) if test else (True, "")
    messages.add_message(request, messages.SUCCESS if works else messages.ERROR, f"Saved. {text}")
    return redirect("settings")
