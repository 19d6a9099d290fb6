from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('builder', '0009_undo_for_each_tab'),
    ]

    operations = [
        migrations.AddField(
            model_name='workflow',
            name='pushed_version',
            field=models.PositiveIntegerField(null=True),
        ),
    ]
