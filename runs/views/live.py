"""What a page asks for to show a run's browser, and to drive it."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from pydantic import TypeAdapter, ValidationError

from accounts.access import needs, user_of
from accounts.models import Role
from blocks.live_channel import Gesture
from runs.live import viewer_sessions
from runs.models import Run, Viewing
from runs.views.navigation import open_questions

GESTURES = TypeAdapter(list[Gesture])


@needs(Role.RUNNER)
@never_cache
def updates(request: HttpRequest, run_id: str) -> HttpResponse:
    """The picture, view and events after the message `after`, waited for up to a second."""
    run = get_object_or_404(Run.objects.only("status", "failure_reason", "trigger"), pk=run_id)
    user, after = user_of(request), request.GET.get("after", "")
    is_recording = run.trigger == Run.Trigger.RECORDING
    if is_recording and Viewing.objects.filter(pk=run_id).exclude(driver=user).exists():
        raise PermissionDenied("Only the person who records sees this browser.")
    viewing = viewer_sessions.watch(run_id, user)
    drives = viewing.driver_id == user.pk
    is_live = not run.has_ended and viewer_sessions.has_browser(viewing)
    question = open_questions().filter(run=run).first() if run.status == "paused" else None
    number = int(after[:18]) if after.isdecimal() else 0
    return JsonResponse(
        {
            "messages": viewer_sessions.messages_after(
                viewing, number, drives=drives, waits=is_live
            ),
            "is_live": is_live,
            "drives": drives,
            "status": run.status,
            "has_ended": run.has_ended,
            "reason": run.failure_reason,
            "question": question and [question.heading, question.get_absolute_url()],
        }
    )


@require_POST
@needs(Role.RUNNER)
def gestures(request: HttpRequest, run_id: str) -> HttpResponse:
    viewing = Viewing.objects.filter(pk=run_id, driver=user_of(request)).first()
    # Gestures may be under way when the browser is handed back, so this is no HTTP error.
    if viewing is None:
        return JsonResponse({"refused": "You do not have this browser."})
    try:
        viewer_sessions.pass_on(viewing, GESTURES.validate_json(request.body))
    except ValidationError:
        return JsonResponse({"refused": "The browser cannot take that. It may be too long."})
    return JsonResponse({})
