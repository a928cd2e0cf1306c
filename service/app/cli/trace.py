"""`spillwire trace`."""

import json
from typing import Any

import click

from service.app.cli.installation import open_installation
from service.app.cli.json_lines import read_lines


@click.command()
def trace() -> None:
    """Say where each line of {"latitude": ..., "longitude": ...} on standard input drains to."""
    from service.places.drains.answers import Finding, Spot
    from service.places.drains.current import current_network
    from service.places.drains.tracing import follow

    with open_installation().reading() as tx:
        network = current_network(tx) or Finding.NOT_MAPPED
    for point in read_lines(_point_in, "drain_report.bad_line"):
        found = follow(network, Spot(*point))
        outfall = found.outfall and {
            "name": found.outfall.label or found.outfall.name,
            "latitude": round(found.outfall.latitude, 7),
            "longitude": round(found.outfall.longitude, 7),
        }
        feet = round(found.feet) if outfall else None
        answer = {"outfall": outfall, "sure": found.is_sure, "feet": feet, "reasons": found.reasons}
        print(json.dumps(answer), flush=True)


def _point_in(given: Any) -> tuple[float, float] | None:
    latitude, longitude = (float(str(given[key])) for key in ("latitude", "longitude"))
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None
