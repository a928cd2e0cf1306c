"""The papers of a case or a filing, as `comparing.compare` takes them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from service.core.installation import Transaction
from service.core.issued.comparing import Issued, papers_of
from service.enforcement.event_log.history import FileHistory
from workflows.common.changed_facts import Facts
from workflows.common.event_log import Event, LoggedEvent


@dataclass(frozen=True)
class Basis:
    """What a paper rests on, at one moment."""

    facts: Facts
    #: False while a step that it needs is not on file, as when history is entered out of order.
    is_whole: bool = True


@dataclass(frozen=True, kw_only=True)
class EventPaper:
    entry: LoggedEvent[Event]
    #: What kind of paper it is: "Certificate of lien".
    name: str
    #: Who holds it.
    tell: Sequence[str]


def key_of(entry: LoggedEvent[Event]) -> str:
    return f"event:{entry.number}"


def standing_papers(
    tx: Transaction,
    record_id: int,
    papers: Iterable[EventPaper],
    *,
    labels: str,
    today: Callable[[LoggedEvent[Event]], Basis],
    at_entry: Callable[[LoggedEvent[Event]], Basis],
    remedy: Callable[[LoggedEvent[Event]], str],
) -> Iterator[Issued]:
    """A paper's facts are recorded once they are whole, and are compared from then on."""
    recorded = {row.key for row in papers_of(tx, record_id)}
    for paper in papers:
        entry, key = paper.entry, key_of(paper.entry)
        now, then = today(entry), cache(partial(at_entry, entry))
        if key in recorded or now.is_whole or then().is_whole:
            yield Issued(
                key=key,
                title=tx.phrase("event_papers", "title", paper=paper),
                facts=now.facts,
                labels=labels,
                remedy=remedy(entry),
                tell=paper.tell,
                facts_then=partial(_first_whole, then, now),
            )


def _first_whole(then: Callable[[], Basis], now: Basis) -> Facts:
    return (then() if then().is_whole else now).facts


def voided_papers(
    tx: Transaction, history: FileHistory, served: Iterable[EventPaper]
) -> Iterator[Issued]:
    """Of voided papers that had left the Town's hands, those with nothing in their place."""
    phrase = partial(tx.phrase, "event_papers")
    for paper in served:
        if not history.in_place_of(paper.entry):
            yield Issued(
                key=f"voided:{paper.entry.number}",
                title=phrase("title", paper=paper),
                facts={"entry": phrase("void")},
                labels="event_papers",
                remedy=phrase("withdraw"),
                tell=paper.tell,
                facts_then=lambda: {"entry": phrase("in_force")},
            )


def former_parties(
    history: FileHistory, entry: LoggedEvent[Event], today: Mapping[str, str], sides: Iterable[str]
) -> list[str]:
    """Those whom a paper named, and in whose place the record now has somebody else."""
    then = history.particulars_at(entry, today)
    but_for_spelling = history.particulars_at(entry, today, only_parties=True)
    return [then[side] for side in sides if then[side] not in ("", but_for_spelling[side])]
