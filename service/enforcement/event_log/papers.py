"""Papers: drawn up inside a transaction, printed outside it, and kept as they were issued.

A paper's words go into the journal with its event, and a job prints the PDF from those alone.
So however late the job runs, nothing that was entered since can change what was signed.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from flask import Response, abort

from service.core.glossary import say
from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.attachments import attachments_of
from service.core.journal.models import Attachment
from service.core.obligations import timers
from service.core.obligations.timers import BackgroundJob, Due
from service.enforcement.event_log.models import EventFile, File, Voiding
from service.enforcement.event_log.storage import ListedEvent, Paper, file_paper, items_of
from service.toolkit.web import current_installation
from service.toolkit.web.files import file_response
from workflows.common.event_log import Event, LoggedEvent

#: The kind of the attachment.
ISSUED = "issued"
_DRAWN_UP = "paper_drawn_up"
_KEEP = "keep_paper"

#: A method of `toolkit.pdf.builder.Document`, with its arguments.
Call = tuple[str, list[Any], dict[str, Any]]


@dataclass(frozen=True)
class Printable:
    """All that a paper says."""

    filename: str
    calls: list[Call]
    #: If its event has been voided, it is printed marked void.
    voiding: Voiding | None = None
    #: The PDF, where one has been kept.
    kept: bytes | None = None

    def to_pdf(self, installation: Installation) -> bytes:
        from service.toolkit.pdf.builder import Document

        renderer, voiding = installation.renderer, self.voiding
        document, void = Document(renderer), renderer.phrase("paper_marks", "void")
        for name, arguments, options in self.calls:
            if voiding and name == "footer":
                arguments = [f"{void} · {arguments[0]}"]
            getattr(document, name)(*arguments, **options)
            if voiding and name == "title":
                document.banner(void)
                document.note(renderer.phrase("paper_marks", "voided", voiding=voiding))
        return document.to_pdf()

    def response(self) -> Response:
        """Printing is slow, so call this once the transaction is over."""
        return file_response(self.kept or self.to_pdf(current_installation()), self.filename)


@dataclass(frozen=True)
class ListedPaper:
    item: ListedEvent
    title: str
    #: As it was when its event was entered. None for one that is drawn up afresh each time.
    frozen: Printable | None

    @property
    def number(self) -> int:
        return self.item.entry.number


class _CallRecorder:
    """Stands in for a template's `doc`, and records each call that is made to it."""

    def __init__(self) -> None:
        self.calls: list[Call] = []

    def __getattr__(self, name: str) -> Callable[..., str]:
        def record(*arguments: Any, caller: Any = None, **options: Any) -> str:
            said = [" ".join(caller().splitlines())] if caller else list(arguments)
            self.calls.append((name, said, options))
            return ""

        return record


def draw_up(
    tx: Transaction, file: EventFile, template: str, which: object, /, **context: Any
) -> Printable:
    """A template whose paper is to be frozen may give `doc` only what JSON can hold."""
    recorder, name = _CallRecorder(), template.rpartition("/")[2].replace("_", "-")
    tx.render(f"documents/{template}.txt", doc=recorder, now=tx.now, **context | {"file": file})
    return Printable(f"{file.reference}-{name}-{which}.pdf", recorder.calls)


def freeze(
    tx: Transaction, record_id: int, number: int, paper: Printable, job: str = _KEEP
) -> None:
    said = {"filename": paper.filename, "calls": paper.calls}
    entries.append(tx, record_id, _DRAWN_UP, entries.SYSTEM, number=number, **said)
    timers.set_timer(tx, record_id, job, tx.now, str(number))


def _frozen(tx: Transaction, record_id: int) -> dict[int, Printable]:
    """By the number of the event."""
    drawn = (line.details for line in entries.read(tx, record_id, _DRAWN_UP) if line.details)
    return {each["number"]: Printable(each["filename"], each["calls"]) for each in drawn}


def list_papers(
    tx: Transaction, file: EventFile, templates: Mapping[type[Event], str], titles: str
) -> list[ListedPaper]:
    """`titles` is the glossary's table that names each of the templates."""
    frozen, listed = _frozen(tx, file.id), []
    for item in items_of(tx, file):
        if name := templates.get(type(item.entry.event)):
            title = tx.phrase(titles, name, event=item.entry.event, file=file)
            listed.append(ListedPaper(item, title, frozen.get(item.entry.number)))
    return listed


def paper_or_404(listed: list[ListedPaper], number: int) -> ListedPaper:
    found = next((each for each in listed if each.number == number), None)
    return found or abort(404, say("event_log.no_paper"))


def printable(
    tx: Transaction,
    file: File,
    listed: ListedPaper,
    paper_for: Callable[[Transaction, File, LoggedEvent[Event]], Printable],
) -> Printable:
    paper = listed.frozen or paper_for(tx, file, listed.item.entry)
    if listed.item.voiding:
        return replace(paper, voiding=listed.item.voiding)
    kept = {each.filename: each for each in attachments_of(tx, file.id, ISSUED)}.get(paper.filename)
    return replace(paper, kept=kept.content if kept else None)


def keeper(then: Callable[[Transaction, int, Attachment], None] | None = None) -> BackgroundJob:
    """The job that prints a frozen paper. `then` is given the event's number and the PDF."""

    def keep(installation: Installation, due: Due) -> Callable[[Transaction], None]:
        number = int(due.key)
        with installation.reading() as tx:
            paper = _frozen(tx, due.record_id)[number]
        pdf = Paper(paper.filename, "application/pdf", paper.to_pdf(installation))

        def store(tx: Transaction) -> None:
            kept = file_paper(tx, due.record_id, ISSUED, pdf, entries.SYSTEM)
            if then:
                then(tx, number, kept)

        return store

    return keep


BACKGROUND_JOBS: dict[str, BackgroundJob] = {_KEEP: keeper()}
