"""The editor's "Describe it" dialog: a sentence in, and a difference to accept or drop."""

import asyncio
from typing import Any

from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import needs
from accounts.credentials import credential_names
from accounts.installation import current_settings
from accounts.models import Role
from blocks.errors import BlockError
from builder.models import Workflow
from builder.views.versions import difference


@needs(Role.BUILDER)
def describe(request: HttpRequest, workflow_id: str) -> HttpResponse:
    """It changes nothing: the page makes the change, if the person accepts it."""
    workflow = get_object_or_404(Workflow, pk=workflow_id)
    settings, wish = current_settings(), request.POST.get("wish", "").strip()
    context: dict[str, Any] = {"workflow": workflow, "model": settings.model, "wish": wish}
    if wish and settings.model:
        from blocks.services.llm.drafts import propose

        credentials = credential_names()
        connection.close()  # The model may take minutes.
        try:
            proposal = asyncio.run(propose(settings, wish, workflow.draft, credentials))
        except BlockError as error:
            context["error"] = str(error)
        else:
            stretches = difference(workflow.draft, proposal.loaded.source)
            context |= {"proposal": proposal, "stretches": stretches}
    return render(request, "builder/describe.html", context)
