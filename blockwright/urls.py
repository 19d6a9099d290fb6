from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import include, path
from django.views.defaults import page_not_found

from blocks.workflows.schema import workflow_schema
from blockwright.api import api
from runs.metrics import metrics


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"detail": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok"})


@login_not_required
def schema(request: HttpRequest) -> JsonResponse:
    """Code editors fetch it, and it says nothing about this installation's data."""
    return JsonResponse(workflow_schema())


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path_info.startswith("/v1/"):
        return JsonResponse({"detail": "The API has no such route. See /v1/docs."}, status=404)
    return page_not_found(request, exception)


handler404 = not_found
urlpatterns = [
    path("workflow.schema.json", schema),
    path("healthz", health),
    path("metrics", metrics),
    path("v1/", api.urls),
    path("", include("accounts.urls")),
    path("", include("builder.urls")),
    path("", include("runs.urls")),
]
