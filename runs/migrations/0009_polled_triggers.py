import accounts.columns
import django.db.models.deletion
import django.utils.timezone
import runs.models.triggers
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('builder', '0004_keys_for_published_workflows'),
        ('runs', '0008_turns_and_segments'),
    ]

    operations = [
        migrations.AlterField(
            model_name='run',
            name='trigger',
            field=models.CharField(choices=[('manual', 'By hand'), ('api', 'API'), ('command', 'Command line'), ('test', 'Test'), ('recording', 'Recording'), ('schedule', 'Schedule'), ('trigger', 'Trigger'), ('webhook', 'Webhook'), ('form', 'Form'), ('workflow', 'Another workflow'), ('retry', 'Retry')], max_length=12),
        ),
        migrations.CreateModel(
            name='PolledTrigger',
            fields=[
                ('id', models.CharField(default=runs.models.triggers.new_trigger_id, max_length=40, primary_key=True, serialize=False)),
                ('type', models.CharField(max_length=100)),
                ('fields', accounts.columns.JSONText(default=dict)),
                ('parameter', models.TextField()),
                ('every_seconds', models.PositiveIntegerField(default=60)),
                ('owner', models.CharField(max_length=300)),
                ('encrypted', models.TextField(default='')),
                ('wake_at', models.DateTimeField(db_index=True, null=True)),
                ('lease', models.PositiveBigIntegerField(default=0)),
                ('failures', models.PositiveIntegerField(default=0)),
                ('error', models.TextField(default='')),
                ('polled_at', models.DateTimeField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('workflow', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='triggers', to='builder.workflow')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='TriggerItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64)),
                ('title', models.TextField(default='')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('run', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='arrival', to='runs.run')),
                ('trigger', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='runs.polledtrigger')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('trigger', 'digest'), name='one_arrival')],
            },
        ),
    ]
