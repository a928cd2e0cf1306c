"""Telling the administrator of what goes wrong while nobody is looking."""

from service.core.obligations.timers import Handler, Job

HANDLERS: dict[str, Handler] = {}
MORNING_JOBS: dict[str, Job] = {}
