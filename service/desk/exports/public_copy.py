"""The copy of a record that anyone may read."""

from copy import deepcopy

from service.core.installation import Installation
from service.core.journal.entries import JournalLine
from service.desk.exports import private_words
from service.desk.exports.record_contents import Dossier
from service.enforcement.event_log.fields import described
from service.toolkit.redaction import Censor
from workflows.common.event_log import Event


def render_public_copy(
    installation: Installation, dossier: Dossier, staff: set[str], *, keeps_notes: bool = False
) -> bytes:
    """`staff` are the accounts' addresses, which are public where they say who acted."""
    from service.toolkit.pdf.builder import render_pdf

    renderer, personal = installation.renderer, deepcopy(dossier.facts.personal)
    for part in dossier.parts:
        personal.learn_from([line.details for line in part.lines if line.kind != "note"])
    mark = renderer.phrase("exports", "withheld")
    censor, officials = Censor(personal, mark, hides_points=True), staff - personal.values

    def private(words: str) -> str:
        return mark if words else ""

    def sentence(line: JournalLine) -> str:
        line = private_words.without_notes(line, mark, keeps_notes=keeps_notes)
        if dossier.facts.is_complaint:
            line = private_words.without_report(line, mark)
        return censor.text(renderer.told(censor.line(line)))

    def fields_of(event: Event) -> list[tuple[str, str]]:
        shown = event if keeps_notes else private_words.event_without_notes(event, mark)
        return described(renderer, shown)

    return render_pdf(
        renderer,
        "public_copy",
        dossier=dossier,
        keeps_notes=keeps_notes,
        typed=censor.text,
        private=private,
        reported=private if dossier.facts.is_complaint else censor.text,
        noted=censor.text if keeps_notes else private,
        fields_of=fields_of,
        sentence=sentence,
        who=lambda actor: actor if actor in officials else censor.text(actor),
    )
