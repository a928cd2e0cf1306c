"""What an applicant or owner says that they have sent, and whether staff have checked it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from workflows.common.event_log import Event, Flag, LoggedEvent
from workflows.wetlands import events
from workflows.wetlands.application import Application


class SentAs(StrEnum):
    PLANS = "plans"
    CERTIFIED_LIST = "certified_list"
    AFFIDAVIT = "affidavit"
    OWNER_SERVICE = "owner_service"
    EXTENSION = "extension"
    RECORDING = "recording"
    RENEWAL = "renewal"
    YEARLY_NOTICE = "yearly_notice"
    OTHER = "other"


#: The event that staff enter once they have checked it.
ACCEPTED_BY: dict[SentAs, type[Event]] = {
    SentAs.CERTIFIED_LIST: events.AbuttersCertified,
    SentAs.AFFIDAVIT: events.AffidavitFiled,
    SentAs.OWNER_SERVICE: events.OwnerServed,
    SentAs.EXTENSION: events.ExtensionAuthorized,
    SentAs.RECORDING: events.RecordingCertified,
}


@dataclass(frozen=True)
class Sent:
    entry: LoggedEvent[Event]
    sent_as: SentAs
    #: The type of the event that staff have yet to enter for it, if any.
    awaits: str


def sent_in(application: Application) -> list[Sent]:
    log, labels, found = application.log, dict(application.sent_as), []
    for entry in (each for each in log.entries if each.number in labels):
        accepts = ACCEPTED_BY.get(sent_as := SentAs(labels[entry.number]))
        is_waiting = accepts and all(each.number < entry.number for each in log.all(accepts))
        found.append(Sent(entry, sent_as, accepts.name() if accepts and is_waiting else ""))
    return found


def unchecked_flags(application: Application) -> Iterator[Flag]:
    """Once staff have asked for more, the next move is the applicant's."""
    asked = application.log.all(events.InformationRequested)
    for sent in (each for each in sent_in(application) if each.awaits):
        details = {"sent_as": sent.sent_as, "step": sent.awaits, "day": sent.entry.on}
        is_answered = any(each.number > sent.entry.number for each in asked)
        yield Flag("sent_unchecked", sent.entry.number, details, not is_answered)
