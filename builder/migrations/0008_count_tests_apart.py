from django.db import migrations, models


def go_on_from_the_last_number(apps, schema_editor):
    apps.get_model('builder', 'Workflow').objects.update(test_count=models.F('run_count'))


class Migration(migrations.Migration):

    dependencies = [('builder', '0007_drop_what_steps_replaced')]

    operations = [
        migrations.AddField('workflow', 'test_count', models.PositiveIntegerField(default=0)),
        migrations.RunPython(go_on_from_the_last_number),
    ]
