from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        # The apps above register their event handlers, jobs, sweep rules and tables as these modules load.
        for room in ("handlers", "tasks", "sweeps", "snapshots"):
            autodiscover_modules(room)
        import_module("governance.sweeps.own_rules")
        import_module("governance.snapshots.own_tables")
