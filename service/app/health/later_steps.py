"""The steps of the set-up that no alert waits for: the town's own data, and a tried backup."""

from collections.abc import Iterator
from datetime import timedelta

import sqlalchemy as sa

from service.app.health.backups import last_rehearsal
from service.app.health.findings import SetupFinding, SetupStep
from service.core.installation import Transaction
from service.places.addresses.gazetteer import current_gazetteer
from service.places.shapes.models import ImportStage, LayerKind, Source
from service.releases.models import Release
from workflows.town.profile import Via

_REHEARSE_EVERY = timedelta(days=366)


def findings(tx: Transaction) -> Iterator[SetupFinding]:
    gazetteer = current_gazetteer(tx)
    imported = sa.select(sa.func.count()).select_from(Release).filter_by(via=Via.IMPORT)
    counts = {
        SetupStep.ADDRESSES: len(gazetteer.points) if gazetteer else 0,
        SetupStep.PARCELS: _shapes(tx, LayerKind.PARCELS),
        SetupStep.DRAINS: _shapes(tx, LayerKind.DRAIN),
        SetupStep.HISTORY: tx.session.scalars(imported).one(),
    }
    for step, count in counts.items():
        yield step.finding("ok" if count else "todo", "loaded", things=step, count=count)
    last = last_rehearsal(tx)
    is_recent = last and tx.now - last.at < _REHEARSE_EVERY
    yield SetupStep.BACKUP.finding(
        "ok" if is_recent else "todo", "rehearsal", last=last, is_recent=is_recent
    )


def _shapes(tx: Transaction, kind: LayerKind) -> int:
    total = sa.select(sa.func.sum(Source.count)).filter_by(kind=kind, stage=ImportStage.LIVE)
    return tx.session.scalar(total) or 0
