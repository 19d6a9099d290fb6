"""The two pages of single sign-on. Their libraries are slow to load, so they wait for a use."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect


@login_not_required
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _through_allauth("login", request, provider_id)


@login_not_required
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _through_allauth("callback", request, provider_id)


def _through_allauth(step: str, request: HttpRequest, provider_id: str) -> HttpResponse:
    from allauth.socialaccount.providers.openid_connect import views

    try:
        response: HttpResponse = getattr(views, step)(request, provider_id)
    except (OSError, KeyError):  # What its `requests` raises, and a reply that lacks an address.
        advice = "Use your password, or ask an admin to check the issuer in Settings."
        messages.error(request, f"The single sign-on provider gave no usable answer. {advice}")
        return redirect("sign_in")
    return response
