"""What a field can be set to: a connection's folders, files or sheets, or the built-in tables."""

from django.http import HttpRequest, JsonResponse

from accounts.access import needs
from accounts.models import Role, StoredCredential
from accounts.probes import try_connection
from blocks.connections import Connection
from blocks.services.storage.paths import explained
from runs.models import Table

MOST = 1000


@needs(Role.BUILDER)
def choices(request: HttpRequest) -> JsonResponse:
    """The query has `what`, what is `typed` in the field, and the form's other fields."""
    what, fields = request.GET.get("what", ""), request.GET.dict()
    found: list[str] = []

    async def ask(connection: Connection) -> str:
        with explained(f'"{connection.link.name}"', fields.get("typed")):
            found.extend(await connection.choices(what, fields))
        return ""

    problem = ""
    if stored := StoredCredential.objects.filter(name=fields.get("connection", "")).first():
        _, problem = try_connection(stored, ask)
    elif what == "tables":
        found += Table.objects.order_by("name").values_list("name", flat=True)
    else:
        problem = "Choose a connection first."
    if len(found) > MOST:
        problem = f"These are the first {MOST:,} of {len(found):,}. Any other can be typed."
    return JsonResponse({"choices": found[:MOST], "problem": problem})
