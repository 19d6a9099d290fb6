"""Who may use a page or an API route."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from ninja.errors import HttpError
from ninja.security import APIKeyHeader

from accounts.api_keys import enter_by_key
from accounts.models import ApiKey, Role, User

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


def user_of(request: HttpRequest) -> User:
    """The signed-in user. Every page has one, unless it is marked `login_not_required`."""
    return cast(User, request.user)


def caller_of(request: HttpRequest) -> ApiKey:
    """The key with which an API route was called."""
    return cast(ApiKey, request.auth)  # type: ignore[attr-defined]


def needs(role: Role) -> Callable[[View], View]:
    """Keep a page to this role and those above it. A page without it is for every role."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not user_of(request).may(role):
                raise PermissionDenied(f"This takes the {role.label.lower()} role. Ask an admin.")
            return view(request, *args, **kwargs)

        return cast(View, guarded)

    return decorate


def needs_installation_admin(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not user_of(request).is_installation_admin:
            raise PermissionDenied("This takes an admin of the whole installation.")
        return view(request, *args, **kwargs)

    return cast(View, guarded)


class KeyWith(APIKeyHeader):
    """`auth=KeyWith(role)` keeps an API route to keys of this role and those above it."""

    param_name = "x-api-key"

    def __init__(self, role: Role) -> None:
        super().__init__()
        self.role = role

    def authenticate(self, request: HttpRequest, key: str | None) -> ApiKey:
        found = enter_by_key(request)
        if found is None:
            raise HttpError(403, "Send a valid API key in the x-api-key header.")
        if not found.may(self.role):
            raise HttpError(403, f"This takes a key with the {self.role.label.lower()} role.")
        return found
