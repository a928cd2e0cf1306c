"""Reports that have no facility yet, such as those from before the register was loaded."""

import sqlalchemy as sa

from service.core.installation import Installation
from service.releases.deadlines import sync_deadlines
from service.releases.facility_matching import match_again
from service.releases.facility_pages.suggestions import FacilityIndex
from service.releases.models import Release
from service.town.facilities.models import NoFacility

_READ_AT_ONCE = 1_000
#: Few enough that a new report never waits long for the writer's lock.
_MATCHED_AT_ONCE = 10


def unmatched() -> sa.Select[Release]:
    """Newest first."""
    return (
        sa.select(Release)
        .filter_by(facility_id=None, no_release_at=None, disposed_at=None)
        .where(~sa.exists().where(NoFacility.record_id == Release.id))
        .order_by(Release.id.desc())
    )


def match_all_clear(installation: Installation) -> int:
    """By the same rule as at intake. Returns how many were matched."""
    with installation.reading() as tx:
        register = FacilityIndex(tx)
        waiting = tx.session.scalars(unmatched().execution_options(yield_per=_READ_AT_ONCE))
        clear = [release.id for release in waiting if register.clear_match(release)]
    matched = 0
    for start in range(0, len(clear), _MATCHED_AT_ONCE):
        with installation.writing() as tx:
            batch = unmatched().where(Release.id.in_(clear[start : start + _MATCHED_AT_ONCE]))
            for release in tx.session.scalars(batch).all():
                if match_again(tx, release):
                    sync_deadlines(tx, release)
                    matched += 1
    return matched
