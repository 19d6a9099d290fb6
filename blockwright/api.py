"""The REST API: each app's routes, and how errors are told."""

import errno
import logging

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI

from accounts.access import KeyWith
from accounts.api import router as credential_routes
from accounts.models import Role
from blocks.language.parameters import InputError
from builder.api import router as workflow_routes
from builder.publishing import MistakesError
from runs.api.runs import router as run_routes
from runs.api.schedules import router as schedule_routes
from runs.api.tables import router as table_routes
from runs.api.triggers import router as trigger_routes
from runs.lifecycle import TooLateError

logger = logging.getLogger(__name__)
api = NinjaAPI(title="Blockwright", version="1", auth=KeyWith(Role.VIEWER))
for router in (
    workflow_routes,
    run_routes,
    schedule_routes,
    trigger_routes,
    credential_routes,
    table_routes,
):
    api.add_router("", router)


def _tell(kind: type[Exception], status: int, detail: str = "") -> None:
    def handle(request: HttpRequest, error: Exception | type[Exception]) -> HttpResponse:
        if status >= 500:
            logger.exception("%s %s failed", request.method, request.path)
        return api.create_response(request, {"detail": detail or str(error)}, status=status)

    api.add_exception_handler(kind, handle)


_tell(InputError, 422)
_tell(MistakesError, 422)
_tell(PermissionDenied, 403)
_tell(Http404, 404, "There is nothing with that id.")
_tell(TooLateError, 409, "This request has been answered already, or is no longer open.")
_tell(
    OperationalError, 503, "The database is down, or its disk is full. Try again once it is back."
)
_tell(RequestDataTooBig, 413, "The body is larger than the limit of 20 MB. Upload files apart.")
_tell(Exception, 500, "Something unexpected went wrong. The server's log says what.")


@api.exception_handler(OSError)
def _tell_of_the_disk(request: HttpRequest, error: OSError) -> HttpResponse:
    logger.exception("%s %s failed", request.method, request.path)
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    detail = f"The server's machine reported a problem: {error.strerror or 'see its log'}."
    return api.create_response(request, {"detail": detail}, status=507 if is_full else 500)
