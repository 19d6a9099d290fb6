import accounts.columns
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('runs', '0010_count_tests_apart'),
    ]

    operations = [
        migrations.AddField(
            model_name='tablerow',
            name='typed',
            field=accounts.columns.JSONText(default=list),
        ),
    ]
