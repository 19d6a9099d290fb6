from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0005_submission'),
    ]

    operations = [
        migrations.AddField(
            model_name='storedcredential',
            name='locked_until',
            field=models.DateTimeField(null=True),
        ),
    ]
