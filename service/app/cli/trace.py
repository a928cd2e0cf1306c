"""`spillwire trace`."""

import json
import sys

import click

from service import limits
from service.app.cli.installation import open_installation
from service.core.errors import Refusal


@click.command()
def trace() -> None:
    """Say where each line of {"latitude": ..., "longitude": ...} on standard input drains to."""
    from service.places.drains.answers import Finding, Spot
    from service.places.drains.current import current_network
    from service.places.drains.tracing import follow

    with open_installation().reading() as tx:
        network = current_network(tx) or Finding.NOT_MAPPED
    lines = iter(lambda: sys.stdin.buffer.readline(limits.BODY_BYTES + 1), b"")
    for number, line in enumerate(lines, 1):
        if len(line) > limits.BODY_BYTES:
            raise Refusal("commands.long_line", number=number)
        if not line.strip():
            continue
        if not (point := _point(line)):
            raise Refusal("drain_report.bad_line", number=number)
        found = follow(network, Spot(*point))
        outfall = found.outfall and {
            "name": found.outfall.label or found.outfall.name,
            "latitude": round(found.outfall.latitude, 7),
            "longitude": round(found.outfall.longitude, 7),
        }
        feet = round(found.feet) if outfall else None
        answer = {"outfall": outfall, "sure": found.is_sure, "feet": feet, "reasons": found.reasons}
        print(json.dumps(answer), flush=True)


def _point(line: bytes) -> tuple[float, float] | None:
    try:
        given = json.loads(line)
        latitude, longitude = (float(str(given[key])) for key in ("latitude", "longitude"))
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None
