"""The letter that asks for the confirmation. Its link is private, so its address is no guess."""

from dataclasses import replace

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal import entries
from service.releases import issued_papers, pdfs
from service.releases.link_holders import LETTER
from service.releases.lookup import first_due, outstanding_confirmation
from service.releases.models import Release
from service.releases.reporter_messages import private_path
from service.releases.witness_privacy import view_for


def print_letter(tx: Transaction, release: Release, address: str, actor: str) -> pdfs.ReleasePaper:
    """`address` becomes the one on record. An earlier letter's link ends if it went elsewhere."""
    if not (owed := outstanding_confirmation(tx, release)):
        raise Refusal("release_refusals.nothing_to_chase")
    if not (address := address or release.party_address):
        raise Refusal("follow_up.no_mailing_address", field="address")
    owed = first_due(tx, release, owed)
    earlier = entries.read(tx, release.id, issued_papers.LETTER_PRINTED)[-1:]
    said = {"whom": issued_papers.addressee(release), "party_address": address}
    if not any(said.items() <= line.details.items() for line in earlier):
        issued_papers.end_letters_link(tx, release)
    release.party_address, release.has_papers = address, True
    entries.append(tx, release.id, issued_papers.LETTER_PRINTED, actor, **said, due=owed.due_on)
    issued_papers.review(tx, release)
    link, view = tx.url(private_path(tx, release, LETTER)), view_for(tx, release, LETTER)
    # A witness may have typed the facility's name, so it is taken as its addressee may see it.
    to = said["whom"] if release.reporter_responsible else issued_papers.addressee(view.release)
    letter = pdfs.chasing_letter(tx, view.release, to, link)
    return replace(letter, context=letter.context | {"confirmation": owed})
