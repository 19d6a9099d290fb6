from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [('builder', '0006_steps_hold_both_sides')]

    operations = [
        migrations.RemoveField('snapshot', 'source'),
        migrations.RemoveField('workflow', 'last_change'),
    ]
