import accounts.columns
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0005_submission'),
        ('runs', '0004_workspaces'),
    ]

    operations = [
        migrations.AddField(
            model_name='artifact',
            name='schedule',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='runs.schedule'),
        ),
        migrations.AddField(
            model_name='triggerendpoint',
            name='credentials',
            field=accounts.columns.JSONText(default=dict),
        ),
        migrations.AddIndex(
            model_name='artifact',
            index=models.Index(fields=['created_at'], name='newest_of_any_type'),
        ),
        migrations.AddIndex(
            model_name='artifact',
            index=models.Index(condition=models.Q(('schedule__isnull', False)), fields=['schedule'], name='of_schedule'),
        ),
    ]
