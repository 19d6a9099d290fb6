import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('runs', '0007_tables'),
    ]

    operations = [
        migrations.AddField(
            model_name='run',
            name='awaited_turn',
            field=models.TextField(default=''),
        ),
        migrations.CreateModel(
            name='Segment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('stream', models.CharField(max_length=40)),
                ('start', models.PositiveBigIntegerField()),
                ('text', models.TextField()),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='segments', to='runs.run')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('stream', 'start'), name='one_segment')],
            },
        ),
        migrations.CreateModel(
            name='Turn',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=300)),
                ('number', models.PositiveIntegerField()),
                ('lease', models.PositiveIntegerField()),
                ('run', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='turns', to='runs.run')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('name', 'number'), name='one_turn')],
            },
        ),
    ]
