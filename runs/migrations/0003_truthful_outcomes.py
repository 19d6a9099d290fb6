from django.db import migrations, models
from django.db.models import Count, Exists, OuterRef, Subquery

import accounts.columns

FAILURES = ("failed", "terminated", "timed_out")


def judge_earlier_runs(apps, schema_editor):
    runs, rows = apps.get_model("runs", "Run").objects, apps.get_model("runs", "BlockRun").objects
    stops = rows.filter(status="terminated", block_type__in=("terminate", "human_interaction"))
    runs.filter(Exists(stops.filter(run=OuterRef("pk"))), status="terminated").update(deliberate=True)
    for run_id, path in stops.values_list("run_id", "path").iterator():
        around = [path[:end] for end, mark in enumerate(path + "/") if mark in "/["]
        rows.filter(run_id=run_id, path__in=around, status="terminated").update(deliberate=True)
    failed = rows.filter(block_type="item", status__in=FAILURES, deliberate=False)
    failed.exclude(run__status__in=FAILURES).update(failed_items=1)
    counts = failed.filter(run=OuterRef("pk")).values("run").annotate(count=Count("id"))
    runs.filter(Exists(counts), status="completed").update(failed_items=Subquery(counts.values("count")))


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_model_names_and_captures")]

    operations = [
        migrations.AddField("Run", "deliberate", models.BooleanField(default=False)),
        migrations.AddField("Run", "failed_items", models.PositiveIntegerField(default=0)),
        migrations.AddField("Run", "warnings", accounts.columns.JSONText(default=list)),
        migrations.AddField("BlockRun", "deliberate", models.BooleanField(default=False)),
        migrations.AddField("BlockRun", "failed_items", models.PositiveIntegerField(default=0)),
        migrations.AddField("BlockRun", "warnings", models.TextField(default="")),
        migrations.AddField("BlockRun", "checkpoint", models.TextField(default="")),
        # Nobody knows what an earlier block changed, so a retry must not take it for harmless.
        migrations.AddField("BlockRun", "footprint", models.CharField(default="outside", max_length=10)),
        migrations.AlterField("BlockRun", "footprint", models.CharField(default="", max_length=10)),
        migrations.RunPython(judge_earlier_runs, migrations.RunPython.noop),
    ]
