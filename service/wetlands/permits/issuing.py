"""The papers and messages that a filing and its events give rise to."""

from service.core.installation import Transaction
from service.core.journal.models import Attachment
from service.core.obligations.timers import BackgroundJob
from service.enforcement.event_log.models import Voiding
from service.enforcement.event_log.papers import ListedPaper, freeze, keeper
from service.wetlands.permits import notifications, papers, private_links
from service.wetlands.permits.models import PermitFile
from workflows.common.event_log import Event, LoggedEvent

_KEEP = "keep_permit_paper"


def on_filed(tx: Transaction, file: PermitFile) -> None:
    if tx.today - file.received_on <= papers.STILL_NEWS:
        private_links.send_receipt(tx, file)
        notifications.tell_desk(tx, file)


def on_entered(tx: Transaction, file: PermitFile, entry: LoggedEvent[Event]) -> None:
    # A filing outlives a profile that has dropped the table, which names whose paper it is.
    if not tx.town.wetlands:
        return
    if type(entry.event) in papers.DECIDED:
        freeze(tx, file.id, entry.number, papers.paper_for(tx, file, entry), _KEEP)
    else:
        notifications.tell_of(tx, file, entry)


def papers_for_applicant(tx: Transaction, file: PermitFile) -> list[ListedPaper]:
    return [each for each in papers.papers_of(tx, file) if not each.item.voiding]


def _send_copy(tx: Transaction, number: int, copy: Attachment) -> None:
    file = tx.session.get_one(PermitFile, copy.record_id)
    if not tx.session.get(Voiding, (file.id, number)):
        notifications.tell_of_decision(tx, file, number, copy)


BACKGROUND_JOBS: dict[str, BackgroundJob] = {_KEEP: keeper(_send_copy)}
