"""The steps of the set-up that no alert waits for: the town's own data, and a tried backup."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import sqlalchemy as sa

from service.app.health.backups import last_rehearsal
from service.app.health.findings import SetupFinding, SetupStep
from service.core.installation import Transaction
from service.places.addresses.gazetteer import Gazetteer, current_gazetteer
from service.places.shapes.models import LayerKind, Source, live_of
from service.releases.models import Release
from workflows.town.profile import Town, Via

_REHEARSE_EVERY = timedelta(days=366)
_MAPS = {SetupStep.PARCELS: LayerKind.PARCELS, SetupStep.DRAINS: LayerKind.DRAIN}
#: About five kilometers.
_NEAR_DEGREES = 0.05


def findings(tx: Transaction) -> Iterator[SetupFinding]:
    gazetteer = current_gazetteer(tx)
    imported = sa.select(sa.func.count()).select_from(Release).filter_by(via=Via.IMPORT)
    maps = {step: tx.session.scalars(live_of(kind)).all() for step, kind in _MAPS.items()}
    counts = {
        SetupStep.ADDRESSES: len(gazetteer.points) if gazetteer else 0,
        **{step: sum(each.count for each in sources) for step, sources in maps.items()},
        SetupStep.HISTORY: tx.session.scalars(imported).one(),
    }
    for step, count in counts.items():
        yield step.finding("ok" if count else "todo", "loaded", things=step, count=count)
        if count and step in maps and _is_elsewhere(maps[step], _spots(tx.town, gazetteer)):
            yield step.finding("warn", "map_elsewhere", things=step)
    last = last_rehearsal(tx)
    is_recent = last and tx.now - last.at < _REHEARSE_EVERY
    yield SetupStep.BACKUP.finding(
        "ok" if is_recent else "todo", "rehearsal", last=last, is_recent=is_recent
    )


def _spots(town: Town, gazetteer: Gazetteer | None) -> list[tuple[float, float]]:
    """Latitudes and longitudes that are known to be in town."""
    spots = [(each.latitude, each.longitude) for each in gazetteer.points] if gazetteer else []
    if town.latitude is not None and town.longitude is not None:
        spots.append((town.latitude, town.longitude))
    return spots


def _is_elsewhere(sources: Sequence[Source], spots: Sequence[tuple[float, float]]) -> bool:
    return bool(spots) and not any(
        each.south - _NEAR_DEGREES <= latitude <= each.north + _NEAR_DEGREES
        and each.west - _NEAR_DEGREES <= longitude <= each.east + _NEAR_DEGREES
        for each in sources
        for latitude, longitude in spots
    )
