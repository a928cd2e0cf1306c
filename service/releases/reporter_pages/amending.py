"""What a reporter adds on a form that also has the box for texts."""

from service.core.installation import Transaction
from service.releases import reporter_messages
from service.releases.deadlines import sync_deadlines
from service.releases.models import Release
from service.releases.updates import Details, add_details


def amend(
    tx: Transaction, release: Release, details: Details, wants_texts: bool, actor: str
) -> None:
    """The box speaks only for a number that is given with it."""
    has_changed_mind = details.reporter_phone and reporter_messages.choose_texts(
        tx, release, wants_texts, actor
    )
    add_details(tx, release, details, actor)
    if has_changed_mind:
        reporter_messages.text_receipt(tx, release)
        sync_deadlines(tx, release)
