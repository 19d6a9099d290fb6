import accounts.columns
import accounts.workspaces
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0005_submission'),
        ('runs', '0006_uploads_to_their_runs'),
    ]

    operations = [
        migrations.CreateModel(
            name='Table',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('columns', accounts.columns.JSONText(default=list)),
                ('last_column', models.PositiveIntegerField(default=0)),
                ('key', accounts.columns.JSONText(default=list)),
                ('missing_view', accounts.columns.JSONText(default=dict)),
                ('modified_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('workspace', models.ForeignKey(db_index=False, default=accounts.workspaces.current_workspace_id, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='accounts.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='TableChange',
            fields=[
                ('id', models.CharField(max_length=40, primary_key=True, serialize=False)),
                ('result', accounts.columns.JSONText()),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='runs.run')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='TableRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('cells', accounts.columns.JSONText()),
                ('comparable', models.JSONField()),
                ('words', models.TextField()),
                ('key', models.CharField(max_length=32)),
                ('origin', models.CharField(max_length=32, null=True)),
                ('written_by', models.TextField()),
                ('modified_at', models.DateTimeField()),
                ('run', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='runs.run')),
                ('table', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='runs.table')),
            ],
        ),
        migrations.AddConstraint(
            model_name='table',
            constraint=models.UniqueConstraint(fields=('workspace', 'name'), name='one_table'),
        ),
        migrations.AddIndex(
            model_name='tablerow',
            index=models.Index(fields=['table', 'key'], name='row_by_key'),
        ),
        migrations.AddIndex(
            model_name='tablerow',
            index=models.Index(condition=models.Q(('origin__isnull', False)), fields=['origin'], name='row_by_origin'),
        ),
    ]
