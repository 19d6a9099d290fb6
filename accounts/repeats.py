"""A form that is sent twice with the same entries acts once: a double click, a reload, Back.

Each rendering of a page masks its CSRF token anew, so that token tells one showing of a form
from the next, and no form needs anything of its own for this. Back may render the page again,
so the page's script adds a name for the showing that outlasts that.
"""

import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth import SESSION_KEY
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts.encryption import decrypt, encrypt
from accounts.models import Submission
from accounts.views.workspaces import switch_workspace

MASKED_TOKEN_LENGTH = 64  # A program may send the cookie's own, which is shorter and never changes.
DOUBLE_CLICK = timedelta(seconds=3)
PATIENCE = timedelta(seconds=90)  # Longer than any form takes, such as a test of the mail server.
REMEMBERED = timedelta(days=7)
MESSAGES = CookieStorage.cookie_name
SENT_BEFORE = (
    "This form was sent before with the same entries, so nothing was done a second time. "
    "To do it again, open the form anew."
)


class RepeatMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        user = request.session.get(SESSION_KEY) if _is_a_form(request) else None
        response = self.get_response(request)
        if digest := getattr(request, "submission", None):
            # A form that has acted redirects. Signing in again, on the other hand, does no harm.
            has_acted = response.status_code == 302 and request.session.get(SESSION_KEY) == user
            _settle(request, digest, response if has_acted else None)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if view is switch_workspace or not _is_a_form(request):
            return None
        digest = _digest(request)
        while True:
            first, is_first = Submission.objects.get_or_create(digest=digest)
            if is_first:
                request.submission = digest  # type: ignore[attr-defined]
                return None
            if first.settled_at:
                return _again(request, decrypt(first.encrypted), timezone.now() - first.settled_at)
            if timezone.now() - first.created_at > PATIENCE:
                return render(request, "sent_before.html", status=409)
            time.sleep(0.1)


def _is_a_form(request: HttpRequest) -> bool:
    """A script that keeps a page up to date sends the same token again and again."""
    if request.method != "POST" or request.path.startswith(("/v1/", "/hooks/")):
        return False
    if "X-CSRFToken" in request.headers:
        return False
    return len(request.POST.get("csrfmiddlewaretoken", "")) == MASKED_TOKEN_LENGTH


def _digest(request: HttpRequest) -> str:
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            checksum = hashlib.sha256()
            for chunk in upload.chunks():
                checksum.update(chunk)
            upload.seek(0)
            files.append([name, upload.name, checksum.hexdigest()])
    entries = dict(request.POST.lists())
    if entries.get("form-showing"):
        del entries["csrfmiddlewaretoken"]
    sent = json.dumps([request.get_full_path(), entries, files])
    return salted_hmac("accounts.repeats", sent, algorithm="sha256").hexdigest()


def _settle(request: HttpRequest, digest: str, response: HttpResponseBase | None) -> None:
    submission = Submission.objects.filter(digest=digest)
    if response is None:
        submission.delete()
        return
    if request.session.modified:  # The page that the repeat leads to may need it at once.
        request.session.save()
    told = response.cookies[MESSAGES].value if MESSAGES in response.cookies else ""
    answer = encrypt({"location": response["Location"], "messages": told})
    submission.update(encrypted=answer, settled_at=timezone.now())
    Submission.objects.filter(created_at__lt=timezone.now() - REMEMBERED).delete()


def _again(request: HttpRequest, answer: dict[str, str], since: timedelta) -> HttpResponse:
    response = HttpResponseRedirect(answer["location"])
    if since > DOUBLE_CLICK:
        messages.warning(request, SENT_BEFORE)
    elif answer["messages"]:  # The browser dropped the first answer, and what that had to say.
        response.set_cookie(MESSAGES, answer["messages"], httponly=True, samesite="Lax")
    return response
