"""The staff's pages for one case or filing: showing it, and entering and voiding its events."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from service.core.errors import Refusal
from service.core.glossary import say
from service.core.installation import Transaction
from service.core.journal import entries
from service.core.journal.attachments import attachments_of
from service.core.obligations.ledger import obligations_of
from service.core.outbox.queue import messages_of
from service.enforcement.event_log import drafts, previews, storage
from service.enforcement.event_log.entering import Entering
from service.enforcement.event_log.fields import described
from service.enforcement.event_log.finding_steps import steps_found
from service.enforcement.event_log.forms import EventForm, VoidForm
from service.enforcement.event_log.models import EventFile, File
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, actor, allow
from service.toolkit.web.files import attachment_response, takes_uploads
from service.toolkit.web.forms import done, form_page
from service.toolkit.web.lists import asked


def add_record_pages(
    blueprint: Blueprint,
    entering: Entering[File],
    *,
    page_context: Callable[[Transaction, File], dict[str, Any]],
    form_for: Callable[[Transaction, File, str], EventForm],
    form_context: Callable[[Transaction, File, EventForm], dict[str, Any]],
    check_uploads: Callable[[Iterable[FileStorage]], list[storage.Paper]],
) -> None:
    """Their templates are in the folder of pages that has the blueprint's name.

    `page_context` includes `is_worker`, the `steps` that can come next, and all in their `groups`.
    """
    folder, kind = f"pages/{blueprint.name}", entering.kind
    drafts.add_discarding(blueprint, kind)

    @blueprint.get("/<reference>")
    @allow(*STAFF)
    def show(reference: str) -> ResponseReturnValue:
        with current_installation().reading() as tx:
            file = kind.find(tx, reference)
            shown = _record_context(tx, file) | page_context(tx, file)
            return render_template(f"{folder}/show.html", **shown)

    @blueprint.get("/<reference>/file")
    @allow(*STAFF)
    def whole(reference: str) -> ResponseReturnValue:
        with current_installation().reading() as tx:
            file = kind.find(tx, reference)
            shown = _record_context(tx, file) | page_context(tx, file)
            return render_template("pages/event_log/whole.html", **shown)

    @blueprint.get("/<reference>/steps")
    @allow(*kind.workers)
    def find_step(reference: str) -> ResponseReturnValue:
        with current_installation().reading() as tx:
            file, words = kind.find_to_change(tx, reference), asked("q")
            shown = page_context(tx, file)
            found = steps_found(tx, file, words, chain(*shown["groups"].values()), shown["steps"])
            page = "pages/event_log/steps.html"
            return render_template(page, file=file, words=words, found=found, **shown)

    @blueprint.get("/<reference>/files/<int:file_id>")
    @allow(*STAFF)
    def attachment(reference: str, file_id: int) -> ResponseReturnValue:
        with current_installation().reading() as tx:
            return attachment_response(tx, kind.find(tx, reference).id, file_id, storage.PAPER)

    @blueprint.route("/<reference>/enter/<type>", methods=["GET", "POST"])
    @allow(*kind.workers)
    @takes_uploads
    def enter(reference: str, type: str) -> ResponseReturnValue:
        with current_installation().reading() as tx:
            form = form_for(tx, kind.find_to_change(tx, reference), type)
        is_valid = form.is_entering and form.validate()
        if is_valid and not entering.only_shows(form):
            with form.refusals():
                return _enter(reference, form)
        with current_installation().reading() as tx:
            file, preview = kind.find_to_change(tx, reference), None
            if is_valid:
                with suppress(Refusal) if form.errors else form.refusals():
                    preview = entering.preview(tx, file, form)
            if not (preview and previews.is_wanted_as_pdf()):
                shown = form_context(tx, file, form) | {"drafts": drafts.waiting(tx, file)}
                return form_page(f"{folder}/enter.html", form, file=file, preview=preview, **shown)
        return preview.response()

    def _enter(reference: str, form: EventForm) -> ResponseReturnValue:
        papers = check_uploads(request.files.getlist("papers"))
        with current_installation().writing() as tx:
            file = kind.find_to_change(tx, reference)
            words = tx.phrase("event_log", "entered", entry=entering.enter(tx, file, form, papers))
        return done(words, ".show", reference=file.reference)

    @blueprint.route("/<reference>/events/<int:number>/void", methods=["GET", "POST"])
    @allow(*kind.workers)
    def void(reference: str, number: int) -> ResponseReturnValue:
        form = VoidForm()
        if form.validate_on_submit():
            with form.refusals():
                with current_installation().writing() as tx:
                    file = kind.find_to_change(tx, reference)
                    item, reason = storage.item_of(tx, file, number), form.data["reason"]
                    if item and item.voiding and item.voiding.reason != reason:
                        raise Refusal("event_log.void_already", number=number)
                    kind.void_event(tx, file, number, reason, actor())
                words = say("event_log.voided", number=number, noun=file.noun)
                return done(words, ".show", reference=reference)
        with current_installation().reading() as tx:
            file = kind.find_to_change(tx, reference)
            item = storage.item_of(tx, file, number) or abort(404, say("event_log.no_event"))
            return form_page(f"{folder}/void.html", form, item=item, **_record_context(tx, file))


def _record_context(tx: Transaction, file: EventFile) -> dict[str, Any]:
    """What the pages in pages/event_log show of any record."""
    items, renderer = storage.items_of(tx, file), tx.installation.renderer
    return {
        "file": file,
        "record": file.record,
        "now": tx.now,
        "obligations": obligations_of(tx, file.id),
        "lines": entries.read(tx, file.id),
        "messages": messages_of(tx, file.id),
        "items": items,
        "drafts": drafts.waiting(tx, file),
        "said": {each.entry.number: described(renderer, each.entry.event) for each in items},
        "attached": {each.id: each for each in attachments_of(tx, file.id, storage.PAPER)},
    }


def answered(template: str, /, **context: object) -> ResponseReturnValue:
    """As `form_page`, for a page of several forms: one shown in answer to a post was refused."""
    return render_template(template, **context), 422 if request.method == "POST" else 200
