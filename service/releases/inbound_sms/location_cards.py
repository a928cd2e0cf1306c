"""A location that an iPhone shares comes as a card, which is fetched as a photo is."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta

from service.core.installation import Installation, Transaction
from service.core.obligations.timers import BackgroundJob, Due, NotYet, set_timer
from service.releases import reporter_messages
from service.releases.inbound_sms.models import Conversation
from service.releases.models import Release
from service.releases.updates import Details, add_details
from service.toolkit.photos import twilio_copies, twilio_media
from service.toolkit.photos.reasons import Unusable
from workflows.common.places import Pin
from workflows.conversation.questions import Question
from workflows.triage import point_in

FETCH_CARD = "fetch_card"
NO_PLACE = "no_place"
#: After this it is quicker to ask.
_KEEP_TRYING_FOR = timedelta(minutes=2)
_MOST_BYTES = 64 * 1024


def fetch_later(tx: Transaction, release_id: int, urls: Iterable[str]) -> None:
    for url in urls:
        key = f"{(tx.now + _KEEP_TRYING_FOR).isoformat()} {url[:1000]}"
        set_timer(tx, release_id, FETCH_CARD, tx.now, key)


def fetch(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    until, _, url = due.key.partition(" ")
    try:
        card = twilio_media.download(installation.settings, url)[:_MOST_BYTES]
    except Unusable:
        card = b""
    except NotYet:
        if installation.clock.now() < datetime.fromisoformat(until):
            raise
        card = b""
    point = point_in(card.decode(errors="replace"))

    def finish(tx: Transaction) -> None:
        release = tx.session.get_one(Release, due.record_id)
        if point:
            add_details(tx, release, Details(pin=Pin(*point)), "the reporter")
            twilio_copies.delete_later(tx, release.id, url)
        else:
            _ask_where(tx, release, round=until)

    return finish


def _ask_where(tx: Transaction, release: Release, round: str) -> None:
    to = [row for row in release.correspondents if row.address == release.reporter_phone]
    reporter_messages.write(
        tx, release, NO_PLACE, to, round=round, at_once=True, has_place=bool(release.location)
    )
    conversation = tx.session.get(Conversation, release.reporter_phone)
    if conversation and conversation.release_id == release.id and not release.location:
        conversation.waiting_for = Question.WHERE


BACKGROUND_JOBS: dict[str, BackgroundJob] = {FETCH_CARD: fetch}
