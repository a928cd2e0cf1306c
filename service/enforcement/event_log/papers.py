"""Papers: drawn up inside a transaction, printed outside it, and kept as they were issued.

A paper's words go into the journal with its event, and a job prints the PDF from those alone.
So however late the job runs, nothing that was entered since can change what was signed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.attachments import attach, attachments_of
from service.core.journal.models import Attachment
from service.core.obligations import timers
from service.core.obligations.timers import BackgroundJob, Due
from service.enforcement.event_log.models import Voiding

#: The kind of the attachment.
ISSUED = "issued"
_DRAWN_UP = "paper_drawn_up"
_KEEP = "keep_paper"

#: A method of `documents.pdf.Document`, with its arguments.
Call = tuple[str, list[Any], dict[str, Any]]


@dataclass(frozen=True)
class Script:
    """All that a paper says."""

    filename: str
    calls: list[Call]

    def to_pdf(self, installation: Installation, voiding: Voiding | None = None) -> bytes:
        from service.toolkit.pdf.builder import Document

        document = Document(installation.renderer)
        void = installation.renderer.phrase("paper_marks", "void")
        for name, arguments, options in self.calls:
            if voiding and name == "footer":
                arguments = [f"{void} · {arguments[0]}"]
            getattr(document, name)(*arguments, **options)
            if voiding and name == "title":
                document.banner(void)
                document.note(
                    installation.renderer.phrase("paper_marks", "voided", voiding=voiding)
                )
        return document.to_pdf()


@dataclass(frozen=True)
class Printable:
    """Fetched inside a transaction, to be printed outside it."""

    script: Script
    voiding: Voiding | None = None
    #: The PDF, where one has been kept.
    kept: bytes | None = None

    @property
    def filename(self) -> str:
        return self.script.filename

    def to_pdf(self, installation: Installation) -> bytes:
        return self.kept or self.script.to_pdf(installation, self.voiding)


class _Scribe:
    """Stands in for a template's `doc`, and takes down what it is told."""

    def __init__(self) -> None:
        self.calls: list[Call] = []

    def __getattr__(self, name: str) -> Callable[..., str]:
        def take_down(*arguments: Any, caller: Any = None, **options: Any) -> str:
            said = [" ".join(caller().splitlines())] if caller else list(arguments)
            self.calls.append((name, said, options))
            return ""

        return take_down


def draw_up(tx: Transaction, template: str, filename: str, /, **context: Any) -> Script:
    """A template whose paper is to be frozen may give `doc` only what JSON can hold."""
    scribe = _Scribe()
    tx.render(f"documents/{template}.txt", doc=scribe, now=tx.now, **context)
    return Script(filename, scribe.calls)


def freeze(tx: Transaction, record_id: int, number: int, script: Script, job: str = _KEEP) -> None:
    entries.append(tx, record_id, _DRAWN_UP, entries.SYSTEM, number=number, **vars(script))
    timers.set_timer(tx, record_id, job, tx.now, str(number))


def frozen_scripts(tx: Transaction, record_id: int) -> dict[int, Script]:
    """By the number of the event."""
    drawn = (line.details for line in entries.read(tx, record_id, _DRAWN_UP) if line.details)
    return {each["number"]: Script(each["filename"], each["calls"]) for each in drawn}


def kept_copies(tx: Transaction, record_id: int) -> dict[str, Attachment]:
    """By filename."""
    return {each.filename: each for each in attachments_of(tx, record_id, ISSUED)}


def keeper(then: Callable[[Transaction, int, Attachment], None] | None = None) -> BackgroundJob:
    """The job that prints a frozen paper. `then` is given the event's number and the PDF."""

    def keep(installation: Installation, due: Due) -> Callable[[Transaction], None]:
        number = int(due.key)
        with installation.reading() as tx:
            script = frozen_scripts(tx, due.record_id)[number]
        content = script.to_pdf(installation)

        def store(tx: Transaction) -> None:
            kept = attach(
                tx,
                due.record_id,
                kind=ISSUED,
                filename=script.filename,
                content_type="application/pdf",
                content=content,
                actor=entries.SYSTEM,
            )
            if then:
                then(tx, number, kept)

        return store

    return keep


BACKGROUND_JOBS: dict[str, BackgroundJob] = {_KEEP: keeper()}
