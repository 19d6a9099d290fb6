from importlib import import_module

from django.apps import AppConfig

LISTENERS = (
    "runs.outbox.alerts",
    "runs.demo.hosting",
    "runs.triggers.upkeep",
    "runs.connection_uses",
)


class RunsConfig(AppConfig):
    name = "runs"

    def ready(self) -> None:
        for listener in LISTENERS:
            import_module(listener)
