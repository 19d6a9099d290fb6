from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [('builder', '0008_count_tests_apart')]

    operations = [
        migrations.AddField('snapshot', 'tab', models.CharField(default='', max_length=64)),
    ]
