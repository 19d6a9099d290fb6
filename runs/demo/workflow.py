"""Sets the demo up."""

from django.conf import settings
from django.db import transaction

from accounts.credentials import CredentialValues, save_credential
from blocks.loader import load_bytes
from builder.models import Version, Workflow
from builder.publishing import publish
from runs.demo import portal

CREDENTIAL = "demo-portal"


@transaction.atomic
def demo_version(by: str) -> Version:
    """The demo as it comes. One that has been changed is its user's, so another is made."""
    values = CredentialValues(
        username=portal.USERNAME, password=portal.password(), sites=["127.0.0.1", portal.HOST]
    )
    save_credential(CREDENTIAL, values)
    loaded = load_bytes((settings.ASSETS / "examples" / "demo.yaml").read_bytes())
    for workflow in Workflow.objects.filter(is_demo=True).select_related("live"):
        if workflow.live and workflow.live.document == loaded.document:
            return workflow.live
    version = publish(loaded, None, by)
    Workflow.objects.filter(pk=version.workflow_id).update(is_demo=True)
    return version
