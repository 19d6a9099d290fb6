import accounts.workspaces
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def make_first_workspace(apps, schema_editor):
    # The table is new, so it gets the id 1 without putting PostgreSQL's sequence out of step.
    assert apps.get_model('accounts', 'Workspace').objects.create(name='Main').pk == 1


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Workspace',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100, unique=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ('id',),
            },
        ),
        migrations.RunPython(make_first_workspace),
        migrations.AddField(
            model_name='user',
            name='is_installation_admin',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='user',
            name='removals',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name='storedcredential',
            name='name',
            field=models.CharField(max_length=200),
        ),
        migrations.CreateModel(
            name='Variable',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('value', models.TextField()),
                ('workspace', models.ForeignKey(db_index=False, default=accounts.workspaces.current_workspace_id, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='accounts.workspace')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('viewer', 'Viewer'), ('runner', 'Runner'), ('builder', 'Builder'), ('admin', 'Admin')], default='viewer', max_length=10)),
                ('is_active', models.BooleanField(default=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('workspace', models.ForeignKey(db_index=False, default=accounts.workspaces.current_workspace_id, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='accounts.workspace')),
            ],
        ),
        migrations.AddField(
            model_name='apikey',
            name='workspace',
            field=models.ForeignKey(db_index=False, default=accounts.workspaces.current_workspace_id, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='accounts.workspace'),
        ),
        migrations.AddField(
            model_name='auditentry',
            name='workspace',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='accounts.workspace'),
        ),
        migrations.AddField(
            model_name='storedcredential',
            name='workspace',
            field=models.ForeignKey(db_index=False, default=accounts.workspaces.current_workspace_id, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='accounts.workspace'),
        ),
        migrations.AddConstraint(
            model_name='storedcredential',
            constraint=models.UniqueConstraint(fields=('workspace', 'name'), name='one_storedcredential'),
        ),
        migrations.AddConstraint(
            model_name='variable',
            constraint=models.UniqueConstraint(fields=('workspace', 'name'), name='one_variable'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('user', 'workspace'), name='one_role'),
        ),
    ]
