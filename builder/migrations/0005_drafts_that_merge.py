import django.db.models.deletion
from django.db import migrations, models

import accounts.columns


def of_workflow(related_name):
    return models.ForeignKey(
        on_delete=django.db.models.deletion.CASCADE, related_name=related_name, to='builder.workflow'
    )


def own_id():
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')


class Migration(migrations.Migration):

    dependencies = [('builder', '0004_keys_for_published_workflows')]

    operations = [
        migrations.AddField('workflow', 'identified', accounts.columns.JSONText(null=True)),
        migrations.AddField('version', 'block_ids', accounts.columns.JSONText(default=dict)),
        migrations.AddField('snapshot', 'by', models.CharField(default='', max_length=300)),
        migrations.AddField('snapshot', 'before', accounts.columns.JSONText(default=dict)),
        migrations.AddField('snapshot', 'after', accounts.columns.JSONText(default=dict)),
        migrations.RemoveConstraint('pin', 'one_pin'),
        migrations.RenameField('pin', 'label', 'block'),
        migrations.AddConstraint('pin', models.UniqueConstraint(fields=('workflow', 'block'), name='one_pin')),
        migrations.CreateModel(
            name='Clash',
            fields=[
                ('id', own_id()),
                ('by', models.CharField(max_length=300)),
                ('kept', accounts.columns.JSONText()),
                ('other', accounts.columns.JSONText()),
                ('typed_in', models.TextField(default='')),
                ('is_settled', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('workflow', of_workflow('clashes')),
            ],
            options={'abstract': False},
        ),
        migrations.CreateModel(
            name='Receipt',
            fields=[
                ('id', own_id()),
                ('change_id', models.CharField(db_index=True, max_length=64)),
                ('made', models.TextField(default='')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('workflow', of_workflow('receipts')),
            ],
            options={'abstract': False},
        ),
        migrations.CreateModel(
            name='Presence',
            fields=[
                ('id', own_id()),
                ('who', models.CharField(max_length=300)),
                ('block', models.TextField(default='')),
                ('seen_at', models.DateTimeField(auto_now=True)),
                ('workflow', of_workflow('presences')),
            ],
            options={'constraints': [models.UniqueConstraint(fields=('workflow', 'who'), name='one_presence')]},
        ),
    ]
