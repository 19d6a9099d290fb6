"""A connection's page: its form, Test, and OAuth's Connect."""

from contextlib import suppress
from secrets import token_urlsafe
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from pydantic import ValidationError

from accounts.access import needs, user_of
from accounts.audit import audit
from accounts.connections import readable_connection, save_connection
from accounts.installation import current_settings
from accounts.links import StoredLink
from accounts.models import Role, StoredCredential
from accounts.own_mail import sends_own_mail
from accounts.probes import try_connection
from accounts.stored_connection import StoredConnection
from accounts.typed_forms import TypedForm
from blocks.connections import Connection, OAuth
from blocks.errors import BlockError

PENDING = "connecting"  # In the session: the consents that were asked for, by `state`.
MOST_PENDING = 5


class ConnectionForm(TypedForm):
    name = forms.CharField(max_length=200, help_text="What workflows call it, like finance_share.")

    def __init__(
        self, data: Any, kind: type[Connection], name: str, kept: StoredConnection | None
    ) -> None:
        super().__init__(data, kind, kept.fields if kept else {})
        self.kind = kind
        if name:
            own = self.fields["name"]
            own.initial, own.disabled = name, True
            own.help_text = "Workflows know it by this name, so it stays."

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if not self.fields["name"].disabled and StoredCredential.objects.filter(name=name).exists():
            raise forms.ValidationError("There already is a credential of this name.")
        return name

    def save(self, *, by_admin: bool) -> StoredCredential | None:
        if self.is_valid():
            try:
                connection = self.kind.model_validate(self.given())
                return save_connection(self.cleaned_data["name"], connection, by_admin=by_admin)
            except ValidationError as error:
                self.show(error)
            except ValueError as error:
                self.add_error(None, str(error))
        return None


def connection_page(
    request: HttpRequest, kind: type[Connection], stored: StoredCredential | None
) -> HttpResponse:
    kept, name = (readable_connection(stored), stored.name) if stored else (None, "")
    form = ConnectionForm(request.POST if request.method == "POST" else None, kind, name, kept)
    is_admin = user_of(request).is_installation_admin
    if saved := form.save(by_admin=is_admin):
        audit(request.user, "Saved the credential", saved.name)
        return _after_saving(request, saved)
    redirect_address = _redirect_address(request)
    context = {
        "form": form,
        "may_save": is_admin or not _is_on_server(kind, kept),
        "id": stored and stored.pk,
        "name": name,
        "spec": kind.spec,
        "about": kind.__doc__,
        "kept": kept,
        "sends_own_mail": stored and sends_own_mail(stored, current_settings()),
        "guide": [step.partition("{redirect}") for step in kind.spec.guide],
        "redirect_address": redirect_address,
    }
    return render(request, "accounts/connection.html", context)


def _is_on_server(kind: type[Connection], kept: StoredConnection | None) -> bool:
    with suppress(BlockError):  # Fields that no longer fit must still get their form.
        if kept and kept.connection().server_paths():
            return True
    return kind.spec.is_on_server


def _after_saving(request: HttpRequest, saved: StoredCredential) -> HttpResponse:
    kept, action = readable_connection(saved), request.POST.get("do")
    assert kept
    if action == "connect" and (oauth := kept.consent):
        return _ask_for_consent(request, saved, oauth)
    if kept.is_unconnected:
        messages.success(request, f'Saved "{saved.name}". Now press Connect.')
    elif action == "test":
        _test(request, saved, "Saved")
    else:
        messages.success(request, f'Saved "{saved.name}".')
        return redirect("credentials")
    return redirect("edit_credential", saved.pk)


def _test(request: HttpRequest, stored: StoredCredential, done: str) -> None:
    works, text = try_connection(stored)
    if works:
        messages.success(request, f"{done}, and it works. {text}")
    else:
        messages.error(request, f"{done}, but it does not work. {text}")


def _redirect_address(request: HttpRequest) -> str:
    """On a person's own machine it is the name in their address bar, which has their sign-in."""
    url, path = current_settings().url, reverse("connected")
    is_local = urlsplit(url).hostname in ("127.0.0.1", "localhost")
    return request.build_absolute_uri(path) if is_local else url + path


def _ask_for_consent(request: HttpRequest, stored: StoredCredential, oauth: OAuth) -> HttpResponse:
    from blocks.services.http.oauth import consent_address

    state, verifier, back = token_urlsafe(32), token_urlsafe(64), _redirect_address(request)
    asked = {"pk": stored.pk, "verifier": verifier}
    asked |= {"redirect": back, "saved": stored.modified_at.isoformat()}
    earlier = list(request.session.get(PENDING, {}).items())[1 - MOST_PENDING :]
    request.session[PENDING] = dict(earlier) | {state: asked}
    # Our content policy lets no form be redirected to another site, so a page leads there.
    context = {"address": consent_address(oauth, back, state, verifier), "name": stored.name}
    return render(request, "accounts/connecting.html", context)


@needs(Role.BUILDER)
def connected(request: HttpRequest) -> HttpResponse:
    """Where the service sends the person back to."""
    pending = dict(request.session.get(PENDING, {}))
    asked = pending.pop(request.GET.get("state", ""), None)
    request.session[PENDING] = pending
    if asked is None:
        messages.error(request, "That answer is to no Connect of yours. Press Connect again.")
        return redirect("credentials")
    # Whoever changed it since could have the code sent to a token address of their own.
    unchanged = StoredCredential.objects.filter(pk=asked["pk"], modified_at=asked["saved"])
    if (stored := unchanged.first()) is None:
        messages.error(request, "The connection or your workspace has changed. Connect again.")
        return redirect("credentials")

    async def exchange(connection: Connection) -> str:
        assert isinstance(connection.link, StoredLink)
        await connection.link.connect(request.GET["code"], asked["redirect"], asked["verifier"])
        return ""

    said = f"{request.GET.get('error', '')} {request.GET.get('error_description', '')}".strip()
    works, text = False, f'The service answered "{said[:500] or "nothing"}".'
    if request.GET.get("code"):
        works, text = try_connection(stored, exchange)
    if works:
        audit(request.user, "Connected", stored.name)
        _test(request, stored, "Connected")
    else:
        messages.error(request, f"It was not connected. {text}")
    return redirect("edit_credential", stored.pk)
