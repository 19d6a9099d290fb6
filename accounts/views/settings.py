"""The settings page: mail, model, single sign-on, allowed hosts and retention."""

import json

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from accounts.access import needs_installation_admin
from accounts.audit import audit
from accounts.installation import current_settings, store_setting
from accounts.probes import probe, try_host, try_mail, try_model
from accounts.settings_form import MAIL_PRESETS, MODEL_PRESETS, SettingsForm
from accounts.single_sign_on import PROVIDER
from accounts.workspaces import everywhere


@needs_installation_admin
@sensitive_post_parameters()
def settings_page(request: HttpRequest) -> HttpResponse:
    form = SettingsForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/settings.html", _page(form))
    changes = form.changes()
    for name, value in changes.items():
        store_setting(name, value)
    if changes:
        with everywhere():
            audit(request.user, "Changed the settings", ", ".join(changes))
    if form.before["model_key"] and changes.get("model_key") == "":
        messages.warning(request, "The model key was for the server before, so it was removed.")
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


def _page(form: SettingsForm) -> dict[str, object]:
    sections: dict[str, list[object]] = {"mail": [], "model": [], "oidc": [], "other": []}
    for field in form:
        sections.get(field.name.partition("_")[0], sections["other"]).append(field)
    return {
        "form": form,
        **sections,
        "callback": current_settings().url + reverse("openid_connect_callback", args=[PROVIDER]),
        "mail_presets": [
            (name, json.dumps({"mail_host": host, "mail_security": "smtp+tls", "mail_port": 587}))
            for name, host in MAIL_PRESETS.items()
        ],
        "model_presets": [
            (name, json.dumps({"model_provider": "", "model_url": url}))
            for name, url in MODEL_PRESETS.items()
        ],
    }
