"""The inbox, and the page on which one request is answered: signed in, or by an emailed link."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.access import user_of
from accounts.members import was_removed
from accounts.workspaces import enter, everywhere
from blocks.language.parameters import InputError
from runs import lifecycle
from runs.answers import Answerer, answer_request, decided_data, decision_on, may_answer
from runs.links import read_link
from runs.models import Artifact, RunWait
from runs.models.wait import FOR_PEOPLE
from runs.views.answer_forms import AnswerForm
from runs.views.navigation import open_questions
from runs.views.values import show


def questions() -> QuerySet[RunWait]:
    """What waits for a person, oldest first."""
    heavy = ("run__output", "run__vault", "run__inputs", "run__workflow__draft")
    return open_questions().select_related("run__workflow").defer(*heavy).order_by("created_at")


def inbox(request: HttpRequest) -> HttpResponse:
    page = Paginator(questions(), 50).get_page(request.GET.get("page"))
    answered = RunWait.objects.filter(state=RunWait.State.ANSWERED, kind__in=FOR_PEOPLE)
    recent = answered.select_related("run__workflow").order_by("-answered_at")[:20]
    return render(request, "runs/inbox.html", {"page": page, "answered": recent})


def question(request: HttpRequest, request_id: str) -> HttpResponse:
    waiting = get_object_or_404(RunWait, pk=request_id, kind__in=FOR_PEOPLE)
    return _answer_page(request, waiting, user_of(request), "runs/question.html")


@login_not_required
def question_by_link(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link changes nothing, since mail scanners open links too."""
    waiting, address = linked_request(token)
    response = _answer_page(request, waiting, address, "runs/question_by_link.html", token=token)
    response["X-Robots-Tag"] = "noindex"
    return response


def linked_request(token: str) -> tuple[RunWait, str]:
    """The link is the way into its workspace."""
    try:
        request_id, address = read_link(token)
    except signing.BadSignature:
        raise Http404 from None
    with everywhere():
        waiting = get_object_or_404(RunWait, pk=request_id)
    enter(waiting.run.workspace_id)
    if was_removed(address):
        raise PermissionDenied("This link was sent to someone who is no longer on the team.")
    return waiting, address


def _answer_page(
    request: HttpRequest, waiting: RunWait, who: Answerer, template: str, **context: Any
) -> HttpResponse:
    form = AnswerForm(waiting, request, partial(_link_to, context.get("token")))
    if request.method == "POST" and (not waiting.is_open or form.is_valid()):
        try:
            answer_request(waiting, form.given() if waiting.is_open else {}, who)
            if request.POST.get("decision") == "take_over":
                return redirect(waiting.run)
            is_no = request.POST.get("decision") in ("reject", "fail")
            ending = "." if is_no else ", and the run goes on."
            messages.success(request, f"Your answer is recorded{ending}")
            return _back(request)
        except lifecycle.TooLateError:
            messages.warning(request, "This was settled before your answer came. Nothing changed.")
        except InputError as error:
            form.fields.show(error)
        if not form.fields.errors or not waiting.is_open:
            return _back(request)
    context |= {
        "question": waiting,
        "form": form.fields,
        "shown": show(form.shown, most_rows=200),
        "screenshot": None if "token" in context else _screenshot_for(waiting),
        "data": form.data,
        "comment": decision_on(waiting).get("comment"),
        "was_corrected": form.data and decided_data(waiting) != waiting.info.get("data"),
        "who": who,
        "may_answer": may_answer(waiting, who),
    }
    return render(request, template, context)


def _screenshot_for(waiting: RunWait) -> Artifact | None:
    """Only one of the same loop item, since another's could pass for its receipt."""
    if waiting.kind != "interrupted" or "choices" not in waiting.info:
        return None
    item = waiting.path[: waiting.path.rfind("]") + 1]
    shots = waiting.run.artifacts.filter(artifact_type="screenshot", path__startswith=item)
    return shots.filter(created_at__lte=waiting.created_at).order_by("created_at").last()


def _link_to(token: str | None, file: dict[str, Any]) -> str:
    if token is None:
        return show(file).url
    return reverse("file_by_link", args=(token, str(file["artifact_id"]).replace("/", "_") or "_"))


def _back(request: HttpRequest) -> HttpResponse:
    back = request.POST.get("next", "")
    return redirect(back if url_has_allowed_host_and_scheme(back, None) else request.path)
