"""A record as it may be given to anyone who asks."""

from service.core.installation import Installation
from service.core.journal.entries import JournalLine
from service.desk.exports.record_contents import Dossier
from service.desk.exports.redaction import Censor, Personal


def render_public_copy(installation: Installation, dossier: Dossier, staff: set[str]) -> bytes:
    """`staff` are the accounts' addresses, which are public where they say who acted."""
    from service.toolkit.pdf.builder import render_pdf

    personal = Personal(set(dossier.facts.personal.values))
    for part in dossier.parts:
        personal.learn_from([line.details for line in part.lines if line.kind != "note"])
    mark = installation.renderer.phrase("exports", "withheld")
    censor, officials = Censor(personal, mark), staff - personal.values

    def sentence(line: JournalLine) -> str:
        return censor.text(installation.renderer.told(censor.line(line)))

    return render_pdf(
        installation.renderer,
        "public_copy",
        dossier=dossier,
        typed=censor.text,
        private=lambda value: mark if value else "",
        sentence=sentence,
        who=lambda actor: actor if actor in officials else censor.text(actor),
    )
