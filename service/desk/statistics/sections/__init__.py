"""The parts of the report. Each module here is one, with a `POSITION` and a `build`."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache

from service.core.installation import Transaction
from service.desk.statistics.figures import ReportSection
from workflows.releases.statistics import Period


@cache
def builders() -> dict[str, Callable[[Transaction, Period], ReportSection]]:
    """By the module's name, which is also its section's key."""
    modules = {
        found.name: importlib.import_module(f"{__name__}.{found.name}")
        for found in pkgutil.iter_modules(__path__)
    }
    return {key: modules[key].build for key in sorted(modules, key=lambda k: modules[k].POSITION)}
