import accounts.columns
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0005_submission'),
        ('builder', '0002_workspaces'),
    ]

    operations = [
        migrations.AddField(
            model_name='workflow',
            name='folder',
            field=models.CharField(default='', max_length=100),
        ),
        migrations.AddField(
            model_name='workflow',
            name='former_names',
            field=accounts.columns.JSONText(default=list),
        ),
        migrations.AddField(
            model_name='workflow',
            name='key',
            field=models.CharField(default='', max_length=200),
        ),
        migrations.AddField(
            model_name='workflow',
            name='owner',
            field=models.CharField(default='', max_length=300),
        ),
        migrations.AddField(
            model_name='workflow',
            name='renamed_parameters',
            field=accounts.columns.JSONText(default=list),
        ),
        migrations.AddConstraint(
            model_name='workflow',
            constraint=models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('key', 'workspace'), name='one_workflow_key'),
        ),
    ]
