"""A year of invented work. Each module sets its scenes down on the one timeline."""

from datetime import timedelta
from random import Random

from service.app.demo.timeline import Timeline
from service.app.demo.year import audits, cases, office, permits, post, releases

#: A whole year, and time for its last release to be seen through.
LENGTH = timedelta(days=365 + 14)

_PARTS = {
    "office": office.set_down,
    "releases": releases.set_down,
    "audits": audits.set_down,
    "cases": cases.set_down,
    "permits": permits.set_down,
    "post": post.set_down,
}


def set_down(timeline: Timeline) -> None:
    """Each part has a seed of its own, so that adding one changes no other."""
    for name, part in _PARTS.items():
        part(timeline, Random(name))
