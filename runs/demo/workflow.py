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
    """The demo's published version, made if there is none."""
    values = CredentialValues(
        username=portal.USERNAME, password=portal.password(), sites=["127.0.0.1"]
    )
    save_credential(CREDENTIAL, values)
    workflow = Workflow.objects.filter(is_demo=True).first()
    if workflow and workflow.live:
        return workflow.live
    loaded = load_bytes((settings.ASSETS / "examples" / "demo.yaml").read_bytes())
    version = publish(loaded, workflow, by)
    Workflow.objects.filter(pk=version.workflow_id).update(is_demo=True)
    return version
