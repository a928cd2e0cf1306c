"""A public form's photos, which must never delay its report or complaint, or make it fail."""

from collections.abc import Iterable

from flask import request

from service.toolkit.photos import intake
from service.toolkit.web import current_installation
from service.toolkit.web.errors import STORAGE_ERRORS, log_fault
from workflows.common.addresses import network_of


def visitor() -> str:
    return network_of(request.remote_addr or "unknown")


def promised() -> list[str]:
    """The digests of the photos that the posted form said it held."""
    return request.form.getlist("held_photos")


def held_for(nonce: str | None) -> list[str]:
    with current_installation().reading() as tx:
        return intake.held_digests(tx, nonce) if nonce else []


def hold(nonce: str, uploads: list[bytes]) -> list[str]:
    """A browser cannot put files back into a refused form, so they wait for the next Send."""
    if uploads:
        with current_installation().writing() as tx:
            intake.hold(tx, nonce, uploads, visitor())
    return held_for(nonce)


def keep(
    record_ids: Iterable[int | None], nonce: str | None, uploads: list[bytes], actor: str
) -> bool:
    """With those that the form holds, on each of the records. False if any was lost."""
    records = list(filter(None, record_ids))
    try:
        if not (uploads or promised() or held_for(nonce)):
            return True
        with current_installation().writing() as tx:
            every = (intake.take_held(tx, nonce) if nonce else []) + uploads
            for record_id in records:
                intake.keep_uploads(tx, record_id, every, actor, sender=visitor())
            return all(intake.has_all(tx, record_id, promised()) for record_id in records)
    except STORAGE_ERRORS:
        log_fault()
        return False
