"""What a posted event's form does: showing its paper, and entering it once."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic

from flask import request

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.enforcement.event_log import previews, storage
from service.enforcement.event_log.forms import EventForm
from service.enforcement.event_log.models import File
from service.enforcement.event_log.papers import Printable
from service.enforcement.event_log.previews import Preview
from service.enforcement.event_log.record_kind import EventLogKind
from service.toolkit.web.access import actor
from workflows.common.event_log import Event, LoggedEvent


@dataclass(frozen=True)
class Entering(Generic[File]):
    kind: EventLogKind[File]
    #: The paper that an entry would freeze, if any. It is given one that is not yet stored.
    paper_for: Callable[[Transaction, File, LoggedEvent[Event]], Printable | None]
    #: Whether a draft of that paper was printed, and nothing in it has changed.
    is_as_printed: Callable[[Transaction, File, LoggedEvent[Event]], bool]
    signer_of: Callable[[Transaction, File, Event], str] = lambda tx, file, event: ""

    def only_shows(self, form: EventForm) -> bool:
        return previews.is_asked_for(is_required=form.event_type.is_signed)

    def preview(self, tx: Transaction, file: File, form: EventForm) -> Preview | None:
        """It is refused as entering it would be."""
        event = form.event()
        entry = self.kind.as_entered(tx, file, event, self.signer_of(tx, file, event))
        paper = self.paper_for(tx, file, entry)
        return Preview(paper) if paper else None

    def enter(
        self, tx: Transaction, file: File, form: EventForm, papers: Sequence[storage.Paper]
    ) -> LoggedEvent[Event]:
        """A repeated post enters nothing, and is answered as the first was.

        It is no repeat once the first is voided, and is refused if it brings other files.
        """
        event = form.event()
        signer, alike = self.signer_of(tx, file, event), _alike(tx, file, event)
        voided = [each.entry.number for each in alike if each.voiding]
        files = [hashlib.sha256(each.original or each.content).hexdigest() for each in papers]
        once = form.once(file.id, *voided, content=files or None)
        try:
            is_repeat = once and once.earlier_record_id(tx)
        except Refusal as refusal:
            if files:
                raise Refusal("event_log.other_files", entry=alike[-1].entry) from refusal
            is_repeat = True
        if not is_repeat:
            self._check_seen(tx, file, self.kind.as_entered(tx, file, event, signer))
            self.kind.enter_event(tx, file, event, actor(), signer=signer, papers=papers, once=once)
        return _alike(tx, file, event)[-1].entry

    def _check_seen(self, tx: Transaction, file: File, entry: LoggedEvent[Event]) -> None:
        if not (paper := self.paper_for(tx, file, entry)):
            return
        if previews.SEEN in request.form:
            Preview(paper).check_seen()
        elif not (storage.is_history(tx, file.id, entry) or self.is_as_printed(tx, file, entry)):
            raise Refusal("event_log.read_first")


def _alike(tx: Transaction, file: File, event: Event) -> list[storage.ListedEvent]:
    items = storage.items_of(tx, file)
    return [each for each in items if (each.stored.type, each.entry.on) == (event.name(), event.on)]
