from django.db import migrations


class Migration(migrations.Migration):
    # Apart from the move, since PostgreSQL alters no table whose rows the transaction has changed.

    dependencies = [('accounts', '0003_roles_into_first_workspace')]

    operations = [migrations.RemoveField(model_name='user', name='role')]
