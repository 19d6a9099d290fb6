from importlib import import_module

from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "runs"

    def ready(self) -> None:
        for listener in ("runs.outbox.alerts", "runs.demo.hosting", "runs.triggers.upkeep"):
            import_module(listener)
