from datetime import timedelta

from django.db import migrations

BY_FORM = ('form', 'webhook', 'manual', 'test', 'recording', 'command')
SAME_REQUEST = timedelta(seconds=10)


def give_uploads_to_their_runs(apps, schema_editor):
    """0.1.0 did not note who had stored a file. One that a form's run got within moments came
    with that form. It goes to the last run that used it, so that none loses it before its time."""
    artifacts, runs = (apps.get_model('runs', name).objects for name in ('Artifact', 'Run'))
    stored_at = dict(artifacts.filter(artifact_type='upload', run=None).values_list('id', 'created_at'))
    if not stored_at:
        return
    came_with_form, last_run = {}, {}
    with_files = runs.filter(inputs__contains='artifact_id').order_by('created_at')
    for run_id, trigger, created_at, inputs in with_files.values_list('id', 'trigger', 'created_at', 'inputs'):
        for value in inputs.values():
            artifact_id = value.get('artifact_id') if isinstance(value, dict) else None
            if isinstance(artifact_id, str) and artifact_id in stored_at:
                is_same_request = created_at - stored_at[artifact_id] < SAME_REQUEST
                came_with_form.setdefault(artifact_id, trigger in BY_FORM and is_same_request)
                last_run[artifact_id] = run_id
    for artifact_id, run_id in last_run.items():
        if came_with_form[artifact_id]:
            artifacts.filter(pk=artifact_id).update(run_id=run_id)


class Migration(migrations.Migration):

    dependencies = [('runs', '0005_owned_uploads')]

    operations = [migrations.RunPython(give_uploads_to_their_runs)]
