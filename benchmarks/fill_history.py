"""Adds ended runs, each with a file, to a data folder: fill_history.py COUNT WORKFLOW_ID…"""

import sys
from datetime import timedelta

from blockwright.startup import prepare


def fill(count: int, workflow_ids: list[str]) -> None:
    from django.utils import timezone

    from accounts.columns import new_id
    from builder.models import Workflow
    from runs.models import Artifact, Run

    workflows, runs, files = list(Workflow.objects.filter(pk__in=workflow_ids)), [], []
    for n in range(count):
        workflow, moment = (
            workflows[n % len(workflows)],
            timezone.now() - timedelta(minutes=count - n),
        )
        workflow.run_count += 1
        run = Run(
            workflow=workflow,
            version_id=workflow.live_id,
            number=workflow.run_count,
            workspace_id=workflow.workspace_id,
        )
        run.status, run.trigger = (
            "completed" if n % 13 else "failed",
            "api" if n % 3 else "schedule",
        )
        run.created_at = run.started_at = moment
        run.finished_at, run.inputs = moment + timedelta(seconds=40), {"supplier": f"Supplier {n}"}
        run.output = '{"note_output": "%s"}' % ("x" * 1000)
        runs.append(run)
        about = {"filename": f"INV-{n}.pdf", "file_size": 1, "created_at": moment}
        files.append(
            Artifact(
                id=new_id("a"),
                run=run,
                workspace_id=run.workspace_id,
                artifact_type="download",
                **about,
            )
        )
    Run.objects.bulk_create(runs)
    Artifact.objects.bulk_create(files)
    Workflow.objects.bulk_update(workflows, ["run_count"])


if __name__ == "__main__":
    prepare()
    fill(int(sys.argv[1]), sys.argv[2:])
