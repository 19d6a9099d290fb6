from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from accounts.models import User
from accounts.workspaces import NOWHERE, Workspace, inside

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
        if _is_from_a_lost_workspace(request):
            message = "You are no longer in this page's workspace, so nothing was saved."
            return HttpResponse(message, status=403)
        with inside(_chosen_workspace(request)):
            return self.get_response(request)


def _is_from_a_lost_workspace(request: HttpRequest) -> bool:
    """Such a page must not save into another workspace that its user still has."""
    if request.method != "POST" or request.path.startswith("/v1/"):
        return False
    if not isinstance(request.user, User):
        return False
    others = Workspace.objects.exclude(pk__in=[it.pk for it in request.user.roles])
    if not (lost := {str(it.pk) for it in others}):
        return False
    return (request.headers.get("X-Workspace") or request.POST.get("form-workspace")) in lost


def _chosen_workspace(request: HttpRequest) -> int:
    if request.path.startswith("/v1/") or not isinstance(request.user, User):
        return NOWHERE
    own = {str(workspace.pk): workspace.pk for workspace in request.user.roles}
    # A page's scripts and forms act where it was shown, also after a switch in another tab.
    if (shown_in := request.headers.get("X-Workspace")) in own:
        return own[shown_in]
    is_form = len(own) > 1 and request.method == "POST"
    if is_form and (shown_in := request.POST.get("form-workspace")) in own:
        request.session["workspace"] = shown_in
    return own.get(request.session.get("workspace", "")) or next(iter(own.values()), NOWHERE)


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
