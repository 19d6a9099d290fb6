"""Serves the demo portal to runs, on whichever worker has them."""

from typing import Any

from django.dispatch import receiver

from runs import signals
from runs.built_in_sites import BUILT_IN_SITES
from runs.demo import portal
from runs.models import Run

BUILT_IN_SITES[portal.HOST] = portal.port


@receiver(signals.run_claimed)
def give_portal_address(run: Run, **_: Any) -> None:
    """Each worker serves the portal on a port of its own, so no run can store the address."""
    is_left_open = "portal_url" in run.inputs and not run.inputs["portal_url"]
    if is_left_open and run.workflow.is_demo:
        run.inputs = run.inputs | {"portal_url": portal.address()}
        run.allow_hosts += f",{portal.address()}"
