"""A file as it stood at earlier moments. The journal gives their order, which a clock may not."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from service.core.installation import Transaction
from service.core.journal import entries
from service.enforcement.event_log.models import EventFile
from service.enforcement.event_log.storage import ListedEvent, items_of
from workflows.common.event_log import Event, Log, LoggedEvent

_ENTERED, _VOIDED = "event_entered", "event_voided"
_CORRECTIONS = ("case_corrected", "application_corrected")
#: Each with the details that hold a party's line before and after.
_RESPELLINGS = {"party_respelled": ("was", "now"), "parties_merged": ("duplicate", "kept")}


class FileHistory:
    def __init__(self, tx: Transaction, file: EventFile) -> None:
        self._tx, self._record_id = tx, file.id
        self.items = items_of(tx, file)
        #: What stands today.
        self.log = Log(each.entry for each in self.items if not each.voiding)

    def at_entry(self, entry: LoggedEvent[Event]) -> Log:
        """What stood once it had been entered, including whatever has been voided since."""
        return Log(
            each.entry
            for each in self.items
            if each.entry.number <= entry.number
            if not each.voiding or self.was_voided_after(each.entry, entry)
        )

    def for_its_day(self, entry: LoggedEvent[Event], *always: type[Event]) -> Log:
        """Today's file, as far as it comes before this paper.

        What was entered after it under its own date came after it, as a payment can follow a
        certificate within the hour. That is not so of a correction, nor of the types in `always`.
        """
        then = self.at_entry(entry).entries
        corrections = {new.number for old in then if (new := self.in_place_of(old))}
        return Log(
            each
            for each in self.log.plus(entry).until(entry.on).entries
            if (each.on, each.number) <= (entry.on, entry.number)
            or each.number in corrections
            or isinstance(each.event, always)
        )

    def particulars_at(
        self, entry: LoggedEvent[Event], today: Mapping[str, str], *, only_parties: bool = False
    ) -> dict[str, str]:
        """`today`, worded as the record's corrections are journalled, taken back to that entry.

        With `only_parties`, the record's own corrections stay, and those to its parties are undone.
        """
        then, since = dict(today), self._positions[_ENTERED, entry.number]
        for line in (each for each in reversed(self._lines) if each.position > since):
            if line.kind in _RESPELLINGS:
                was, now = (line.details[key] for key in _RESPELLINGS[line.kind])
                # Of two that were merged, the record may have named the kept one all along.
                if line.kind == "party_respelled" or self._ever_named(was):
                    then = {name: was if words == now else words for name, words in then.items()}
            elif line.kind in _CORRECTIONS and not only_parties:
                changes = line.details["changes"]
                then |= {name: changes[name][0] for name in then if name in changes}
        return then

    def was_voided_after(self, voided: LoggedEvent[Event], entry: LoggedEvent[Event]) -> bool:
        voided_at = self._positions.get((_VOIDED, voided.number), 0)
        return voided_at > self._positions[_ENTERED, entry.number]

    def in_place_of(self, voided: LoggedEvent[Event]) -> LoggedEvent[Event] | None:
        """The entry that stands for a voided one: the next of its type after the voiding."""
        item = self._successors.get(voided.number)
        while item and item.voiding:
            item = self._successors.get(item.entry.number)
        return item.entry if item else None

    def is_in_place_of(
        self, entry: LoggedEvent[Event], voided: Iterable[LoggedEvent[Event]]
    ) -> bool:
        """Whether it was entered for one of those, even if it has been voided too."""
        successors = (self._successors.get(each.number) for each in voided)
        return any(each and each.entry.number == entry.number for each in successors)

    @cached_property
    def _successors(self) -> dict[int, ListedEvent]:
        found: dict[int, ListedEvent] = {}
        voided: dict[str, list[int]] = {}
        if not any(each.voiding for each in self.items):
            return found
        items = {each.entry.number: each for each in self.items}
        for kind, number in self._positions:
            waiting = voided.setdefault(items[number].stored.type, [])
            if kind == _VOIDED:
                waiting.append(number)
            elif waiting:
                found[waiting.pop()] = items[number]
        return found

    def _ever_named(self, party: str) -> bool:
        said = (each.details for each in self._lines if each.kind != "parties_merged")
        return any(
            party in (*each.values(), *(now for _, now in each.get("changes", {}).values()))
            for each in said
        )

    @cached_property
    def _positions(self) -> dict[tuple[str, int], int]:
        """Of each entering and voiding, in the journal's order."""
        moves = (each for each in self._lines if each.kind in (_ENTERED, _VOIDED))
        return {(each.kind, each.details["number"]): each.position for each in moves}

    @cached_property
    def _lines(self) -> list[entries.JournalLine]:
        kinds = ("case_opened", "application_filed", _ENTERED, _VOIDED, *_CORRECTIONS)
        return entries.read(self._tx, self._record_id, *kinds, *_RESPELLINGS)
