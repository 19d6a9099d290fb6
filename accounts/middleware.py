from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from accounts.models import User
from accounts.workspaces import NOWHERE, inside

CONTENT_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
)


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Every page needs a sign-in. The API checks keys itself."""

    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponseBase | None:
        if request.path.startswith("/v1/"):
            return None
        # A page that is still open must not act for whoever has signed in since.
        if (shown_to := request.headers.get("X-Person")) and shown_to != str(request.user.pk):
            return _signed_out()
        return super().process_view(request, view, *args)

    def handle_no_permission(self, request: HttpRequest, view: Callable[..., Any]) -> Any:
        # A redirect would put the sign-in page inside the part of the page that asked.
        if request.headers.get("HX-Request"):
            return _signed_out()
        return super().handle_no_permission(request, view)


def _signed_out() -> HttpResponse:
    return HttpResponse("You have been signed out. Sign in again.", status=401)


class WorkspaceMiddleware:
    """Puts a page in its user's workspace. Any other request finds nothing until it enters one."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.path.startswith(("/v1/", "/hooks/")) or not isinstance(request.user, User):
            with inside(NOWHERE):
                return self.get_response(request)
        own = {str(workspace.pk): workspace.pk for workspace in request.user.roles}
        shown_in = _shown_in(request)
        if shown_in and shown_in not in own:
            with inside(NOWHERE):
                return render(request, "workspace_left.html", status=403)
        if shown_in and "X-Workspace" not in request.headers and len(own) > 1:
            request.session["workspace"] = shown_in  # The page that the form leads to is there too.
        chosen = shown_in or request.session.get("workspace", "")
        with inside(own.get(chosen) or next(iter(own.values()), NOWHERE)):
            return self.get_response(request)


def _shown_in(request: HttpRequest) -> str:
    """A page's scripts and forms act where it was shown, also after a switch in another tab."""
    if request.path in _ways_out():
        return ""
    return request.headers.get("X-Workspace") or request.POST.get("form-workspace", "")


@cache
def _ways_out() -> set[str]:
    return {reverse("sign_out"), reverse("switch_workspace")}


class PageMiddleware(MiddlewareMixin):
    """Shows times in the browser's zone, and keeps foreign scripts and frames out."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # No id or filter holds a NUL, and PostgreSQL fails on one.
        if "%00" in request.get_full_path():
            return JsonResponse({"detail": "The address holds a NUL character."}, status=400)
        timezone.deactivate()
        with suppress(KeyError, ValueError, OSError):
            timezone.activate(ZoneInfo(unquote(request.COOKIES["blockwright_zone"])))
        return None

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        response.headers.setdefault("Content-Security-Policy", CONTENT_POLICY)
        return response
