from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0001_initial")]

    operations = [
        # Only the models' names change. Their tables stay as they are.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Request", "runs_request"),
                migrations.RenameModel("Request", "RunWait"),
                migrations.AlterModelTable("Address", "runs_address"),
                migrations.RenameModel("Address", "TriggerEndpoint"),
            ]
        ),
        migrations.AddField("Run", "captures", models.BooleanField(default=False)),
    ]
