import accounts.workspaces
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0004_remove_user_role'),
        ('builder', '0001_initial'),
    ]

    operations = [
        migrations.AddField(
            model_name='workflow',
            name='workspace',
            field=models.ForeignKey(db_index=False, default=accounts.workspaces.current_workspace_id, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='accounts.workspace'),
        ),
    ]
