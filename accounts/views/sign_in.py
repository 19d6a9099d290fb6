from typing import Any

from django import forms
from django.contrib.auth import login, password_validation
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from accounts import throttle
from accounts.first_admin import may_set_up
from accounts.models import Role, User
from accounts.passwords import PASSWORD_RULES
from accounts.single_sign_on import is_set_up
from accounts.workspaces import FIRST, enter

MOST_FAILURES = 8


class NewAccountForm(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput({"autofocus": True, "autocomplete": "email"}))
    password = forms.CharField(
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        validators=[password_validation.validate_password],
        help_text=PASSWORD_RULES,
    )


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That email and password do not match. Check both and try again."
    }

    def clean(self) -> dict[str, Any]:
        name = f"sign in {self.cleaned_data.get('username', '')}"
        if not throttle.may_try(name, MOST_FAILURES):
            wait = f"Wait {throttle.MINUTES} minutes, or choose a new password."
            raise forms.ValidationError(f"There were too many wrong tries. {wait}")
        cleaned = super().clean()
        if self.get_user():
            throttle.forgive(name)
        return cleaned


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    extra_context = {"has_sso": is_set_up}

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request, *args, **kwargs) if User.objects.exists() else redirect("setup")


@login_not_required
@transaction.atomic
def setup(request: HttpRequest) -> HttpResponseBase:
    if User.objects.exists():
        return redirect("sign_in")
    if not may_set_up(request):
        return render(request, "accounts/setup.html", status=403)
    form = NewAccountForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    enter(FIRST)
    email = form.cleaned_data["email"].lower()
    user = User.objects.create(Role.ADMIN, email=email, is_installation_admin=True)
    user.set_password(form.cleaned_data["password"])
    user.save()
    login(request, user)
    return redirect("home")
