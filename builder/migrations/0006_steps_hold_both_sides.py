from django.db import migrations


def keep_undo_and_receipts(apps, schema_editor):
    """A step held only the text to go back to. The text it left is that of the step above it."""
    for workflow in apps.get_model('builder', 'Workflow').objects.iterator():
        for is_redo in (False, True):
            after = workflow.draft
            for step in workflow.snapshots.filter(is_redo=is_redo).order_by('-id'):
                step.before, step.after = {'source': step.source}, {'source': after}
                step.save()
                after = step.source
        if workflow.last_change:
            workflow.receipts.create(change_id=workflow.last_change)


class Migration(migrations.Migration):

    dependencies = [('builder', '0005_drafts_that_merge')]

    operations = [migrations.RunPython(keep_undo_and_receipts)]
