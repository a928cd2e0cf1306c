"""Each kind of entry on a release that staff can take back, and what they are then told."""

from collections.abc import Callable

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal.records import find_by_reference
from service.core.outbox import queue
from service.releases import (
    closing,
    hazard_class,
    notes,
    responsible_party,
    voided_confirmations,
    withdrawn_answers,
)
from service.releases.duplicate_reports import sharing
from service.releases.lookup import outstanding_confirmation
from service.releases.models import Release
from service.releases.notices import alert_of
from service.toolkit.photos import intake as photos

#: Takes which entry of its kind, the reason and the actor. Returns what came of it.
TakeBack = Callable[[Transaction, Release, str, str, str], str]


def _confirmation(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> str:
    voided_confirmations.void(tx, release, which, reason, actor)
    sent = queue.messages_of(tx, release.id, voided_confirmations.VOIDED)
    told = dict.fromkeys(body for each in sent if each.round == which for body in each.bodies)
    owed = outstanding_confirmation(tx, release)
    return tx.phrase("taking_back", "confirmation", told=list(told), owed=owed)


def _party(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> str:
    responsible_party.withdraw_party(tx, release, which, reason, actor)
    return say("taking_back.party", name=which)


def _photo(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> str:
    if not photos.withdraw(tx, release.id, which, reason, actor):
        raise Refusal("taking_back.gone")
    return say("taking_back.photo")


def _waiver(tx: Transaction, release: Release, _which: str, reason: str, actor: str) -> str:
    responsible_party.withdraw_waiver(tx, release, reason, actor)
    return say("taking_back.waiver")


def _link(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> str:
    other = find_by_reference(tx, Release, which) or release
    doubted = [each.reference for each in sharing.unlink(tx, release, other, reason, actor)]
    return say("duplicate_reports.unlinked", reference=other.reference, doubted=doubted)


def _sharing(tx: Transaction, release: Release, _which: str, reason: str, actor: str) -> str:
    sharing.stop_sharing(tx, release, reason, actor)
    return say("taking_back.sharing")


def _call(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> str:
    withdrawn_answers.withdraw_call(tx, release, which, reason, actor)
    return say("taking_back.call")


def _work(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> str:
    if which not in list(closing.Work):
        raise Refusal("taking_back.gone")
    closing.withdraw(tx, release, closing.Work(which), reason, actor)
    return say("release_done.work_withdrawn", work=which)


def _note(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> str:
    notes.withdraw_note(tx, release, which, reason, actor)
    return say("taking_back.note")


def _answer(tx: Transaction, release: Release, which: str, reason: str, actor: str) -> str:
    if not (alert := alert_of(tx, release)):
        raise Refusal("taking_back.gone")
    is_paged = withdrawn_answers.withdraw_acknowledgement(tx, alert, which, reason, actor)
    return say("taking_back.answer", is_paged=is_paged)


def _stand_down(tx: Transaction, release: Release, _which: str, reason: str, actor: str) -> str:
    hazard_class.undo_stand_down(tx, release, reason, actor)
    return say("taking_back.stand_down")


#: Whoever may make an entry may take it back.
BY_RESPONDERS: dict[str, TakeBack] = {
    "call": _call,
    "work": _work,
    "note": _note,
    "answer": _answer,
    "stand_down": _stand_down,
}
BY_THE_DESK: dict[str, TakeBack] = {
    "confirmation": _confirmation,
    "party": _party,
    "photo": _photo,
    "waiver": _waiver,
    "link": _link,
    "sharing": _sharing,
}
