"""What replies to a reporter are made of."""

from typing import Any

from service.core.installation import Transaction
from service.core.languages import as_text_message
from service.core.obligations.ledger import obligations_of
from service.releases import reporter_messages
from service.releases.inbound_sms.conversations import holder_of
from service.releases.inbound_sms.replies import is_for_mail, sms_part
from service.releases.models import Release
from service.releases.witness_privacy import view_for
from workflows.common.text import TWO_SEGMENTS, fit, one_line, septets, shorten


def tell(tx: Transaction, name: str, /, **context: Any) -> str:
    return sms_part(tx, "to_reporter", name, **context)


def state_of(tx: Transaction, release: Release, sender: str) -> dict[str, Any]:
    return {
        "release": release,
        "reference": release.reference,
        "link": tx.url(reporter_messages.private_path(tx, release, sender)),
        "facts": facts_for(tx, release, sender),
        **reporter_messages.receipt_context(tx, release, obligations_of(tx, release.id)),
    }


def facts_for(tx: Transaction, release: Release, sender: str) -> str:
    """What was understood: "diesel, 20 gal, 12 Main St". It holds typed words, so a number that
    may be a stranger's gets none."""
    holder = holder_of(release, sender)
    if holder and holder.unproven:
        return ""
    view = view_for(tx, release, sender)
    return tell(tx, "facts", release=view.release, place=view.place, cut=cut)


def understood(tx: Transaction, name: str, after: str, **state: Any) -> str:
    """The read-back, cut so that it shares the first two segments with what comes before it."""
    room = TWO_SEGMENTS - septets(after) - 1

    def words(facts: str) -> str:
        return tell(tx, name, **state | {"facts": facts})

    if is_for_mail():
        return words(state["facts"])
    return words(**fit(words, {"facts": state["facts"]}, room))


def cut(words: str, room: int) -> str:
    return one_line(words) if is_for_mail() else shorten(as_text_message(words), room)
