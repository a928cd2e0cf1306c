"""The papers and messages that a filing and its events give rise to."""

from service.core.installation import Transaction
from service.core.journal.models import Attachment
from service.core.obligations.timers import BackgroundJob
from service.enforcement.event_log import papers as signed_papers
from service.enforcement.event_log.models import Voiding
from service.enforcement.event_log.papers import Printable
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
        signed_papers.freeze(tx, file.id, entry.number, papers.paper_for(tx, file, entry), _KEEP)
    else:
        notifications.tell_of(tx, file, entry)


def on_voided(tx: Transaction, file: PermitFile, number: int) -> None:
    """The kept copy stays, since it may have been served. It is printed marked void."""
    notifications.correct(tx, file, number)


def papers_for_applicant(tx: Transaction, file: PermitFile) -> list[papers.Listed]:
    """Each has a `number`, a `title` and its date, `on`. A voided one is left out."""
    return [each for each in papers.papers_of(tx, file) if not each.item.voiding]


def paper_for_applicant(tx: Transaction, file: PermitFile, number: int) -> Printable | None:
    """Once the transaction is over, answer `file_response(it.to_pdf(site), it.filename)`."""
    listed = next((each for each in papers_for_applicant(tx, file) if each.number == number), None)
    return papers.printable(tx, file, listed) if listed else None


def _send_copy(tx: Transaction, number: int, copy: Attachment) -> None:
    file = tx.session.get_one(PermitFile, copy.record_id)
    if not tx.session.get(Voiding, (file.id, number)):
        notifications.tell_of_decision(tx, file, number, copy)


BACKGROUND_JOBS: dict[str, BackgroundJob] = {_KEEP: signed_papers.keeper(_send_copy)}
