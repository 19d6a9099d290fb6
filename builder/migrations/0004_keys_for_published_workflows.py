from itertools import count

from django.db import migrations
from django.utils.text import slugify


def give_keys_and_owners(apps, schema_editor):
    published = apps.get_model('builder', 'Workflow').objects.exclude(live=None)
    titles, taken = list(published.values_list('title', flat=True)), set()
    for workflow in published.select_related('live').order_by('created_at'):
        stem = slugify(workflow.title, allow_unicode=True)[:60] or 'workflow'
        # A key goes before a title, so none may be a title by which another is started.
        for number in count(1):
            key = stem if number == 1 else f'{stem}-{number}'
            if key not in taken and titles.count(key) == (key == workflow.title):
                break
        taken.add(key)
        by = workflow.live.created_by
        owner = by if '@' in by and ' ' not in by else ''
        published.filter(pk=workflow.pk).update(key=key, owner=owner)


class Migration(migrations.Migration):

    dependencies = [('builder', '0003_keys_and_folders')]

    operations = [migrations.RunPython(give_keys_and_owners)]
