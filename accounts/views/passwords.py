"""Choosing, changing and asking to reset a password."""

import logging
import threading
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import throttle
from accounts.audit import audit
from accounts.installation import current_settings
from accounts.models import User
from accounts.passwords import PASSWORD_RULES, mail_link
from accounts.workspaces import everywhere
from blocks.context import Settings
from blocks.errors import BlockError

MOST_LINKS = 3


def _plainly_worded(form: Any) -> Any:
    form.fields["new_password1"].help_text = PASSWORD_RULES
    form.fields["new_password2"].label, form.fields["new_password2"].help_text = "Once more", ""
    return form


def _audit_choice(user: object) -> None:
    """An account is the installation's, whichever workspace the browser is in."""
    with everywhere():
        audit(user, "Chose a password")


class ChoosePassword(views.PasswordResetConfirmView):
    template_name = "accounts/password.html"
    post_reset_login = True
    success_url = "/"

    def get_form(self, *args: Any) -> Any:
        return _plainly_worded(super().get_form(*args))

    def get_user(self, uidb64: str) -> Any:
        user = super().get_user(uidb64)
        return user if user and user.is_active else None

    def form_valid(self, form: Any) -> HttpResponse:
        _audit_choice(self.user)
        throttle.forgive(f"sign in {self.user}")
        return super().form_valid(form)


class ChangePassword(views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"

    def get_form(self, *args: Any) -> Any:
        return _plainly_worded(super().get_form(*args))

    def form_valid(self, form: Any) -> HttpResponse:
        _audit_choice(self.request.user)
        messages.success(self.request, "Your password is changed.")
        return super().form_valid(form)


class ForgotForm(forms.Form):
    email = forms.EmailField()


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form, settings = ForgotForm(request.POST or None), current_settings()
    if not settings.has_mail or not form.is_valid():
        return render(request, "accounts/forgot.html", {"form": settings.has_mail and form})
    email = form.cleaned_data["email"].lower()
    user = User.objects.filter(email=email, is_active=True).first()
    if throttle.may_try(f"reset {email}", MOST_LINKS) and user:
        # Apart from the request, so that its speed does not tell who has an account.
        threading.Thread(target=_mail, args=(user, settings), daemon=True).start()
    messages.success(request, "If that address has an account, a link is on its way.")
    return redirect("sign_in")


def _mail(user: User, settings: Settings) -> None:
    try:
        mail_link(user, settings, "Choose a new password for Blockwright")
    except BlockError as error:
        logging.getLogger(__name__).warning("A password link was not sent: %s", error)
