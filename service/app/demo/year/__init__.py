"""A year of invented work. Each module sets its scenes down on the one timeline."""

from datetime import timedelta
from random import Random

from service.app.demo.timeline import Timeline
from service.app.demo.year import audits, cases, office, permits, post, releases

#: A whole year, and time for its last release to be seen through.
LENGTH = timedelta(days=365 + 14)


def set_down(timeline: Timeline) -> None:
    """Each part has a seed of its own, so that adding one changes no other."""
    for part in (office, releases, audits, cases, permits, post):
        name = part.__name__.rpartition(".")[2]
        part.set_down(timeline, Random(name))
