"""What a disposal does not erase, so that the administrator is told before and after."""

from pathlib import Path

import sqlalchemy as sa

from service.core.installation import Transaction
from service.core.journal.models import Record
from service.releases.models import Release
from service.releases.retention.eligibility import CASES, COMPLAINTS

_REPLACED = "replaced-"


def copies_of_database(data_dir: Path) -> list[Path]:
    """What a restore set aside, and the working folders of a backup or restore that was killed."""
    found = [*data_dir.glob(f"{_REPLACED}*"), *data_dir.glob(".spillwire-*")]
    if data_dir.name.startswith(_REPLACED):
        # The town has gone back to it, so the restored database is the one left over.
        found += [*data_dir.parent.glob("spillwire.db"), *copies_of_database(data_dir.parent)]
    return sorted(set(found) - {data_dir})


def records_that_stay(tx: Transaction, release: Release) -> list[str]:
    """Its complaint and cases. Each is a public record that needs an approval of its own."""
    complaints = sa.select(COMPLAINTS.c.id).where(COMPLAINTS.c.release_id == release.id)
    joined = sa.select(COMPLAINTS.c.case_id).where(COMPLAINTS.c.release_id == release.id)
    cases = sa.select(CASES.c.id).where(CASES.c.source_id == release.id)
    theirs = sa.select(Record.reference).where(Record.id.in_(sa.union(complaints, joined, cases)))
    return list(tx.session.scalars(theirs.order_by(Record.id)))
