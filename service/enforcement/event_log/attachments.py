"""The files that come with an event. Checking them is slow, so do it before the transaction."""

import threading
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from werkzeug.datastructures import FileStorage
from werkzeug.utils import secure_filename

from service import limits
from service.core.errors import Refusal
from service.core.glossary import say
from service.core.journal.attachments import type_of
from service.enforcement.event_log.storage import Paper
from service.toolkit.photos import reasons
from service.toolkit.photos.safe_copies import is_readable, safe_copy

FIELD = "papers"
#: A TIFF is a scan, and may have many pages, of which a redrawn copy would keep only the first.
_KEPT_WHOLE = (b"%PDF-", b"II*\x00", b"MM\x00*")
_LONGEST_NAME = 80
_SIGNATURE_BYTES = 16
_WAITING = threading.BoundedSemaphore(limits.PICTURES_WAITING)


def papers_of(uploads: Iterable[FileStorage]) -> list[Paper]:
    """A photo is shown redrawn small, without what its camera noted. Its original is kept too."""
    return _checked(uploads, _as_evidence, "event_files.too_many")


def plans_of(uploads: Iterable[FileStorage]) -> list[Paper]:
    """Each is kept byte for byte, since the lettering on a plan is lost if it is made smaller."""
    return _checked(uploads, _as_plan, "event_files.too_many_plans")


def plans_and_photos_of(uploads: Iterable[FileStorage]) -> list[Paper]:
    """Whatever could be a plan is kept whole. Any other picture, like a HEIC, is redrawn."""
    return _checked(uploads, _as_plan_or_photo, "event_files.too_many")


def _checked(
    uploads: Iterable[FileStorage], keep: Callable[[bytes], bytes], too_many: str
) -> list[Paper]:
    chosen = [each for each in uploads if each.filename]
    if len(chosen) > limits.PAPERS_PER_EVENT:
        raise Refusal(too_many, field=FIELD)
    if not chosen:
        return []
    if not _WAITING.acquire(blocking=False):
        raise Refusal("event_files.busy", field=FIELD)
    try:
        return [_paper(each.filename or "", each.read(), keep) for each in chosen]
    finally:
        _WAITING.release()


def _paper(filename: str, content: bytes, keep: Callable[[bytes], bytes]) -> Paper:
    name = secure_filename(filename)[-_LONGEST_NAME:]
    try:
        kept = keep(content)
    except (Refusal, reasons.Unusable) as error:
        is_unknown = str(error) == reasons.NOT_A_PHOTO
        why = say("event_files.unknown_type") if is_unknown else error
        raise Refusal("event_files.not_kept", name=name, why=why, field=FIELD) from error
    extension, content_type = type_of(kept[:_SIGNATURE_BYTES])
    original = None if kept is content else content
    return Paper(f"{PurePosixPath(name).stem or 'paper'}.{extension}", content_type, kept, original)


def _as_evidence(content: bytes) -> bytes:
    kept = content if content.startswith(_KEPT_WHOLE) else _photo(content)
    type_of(kept)
    return kept


def _as_plan(content: bytes) -> bytes:
    if len(content) > limits.PLAN_BYTES:
        raise Refusal("event_files.too_large")
    try:
        _, content_type = type_of(content[:_SIGNATURE_BYTES])
    except Refusal as error:
        raise Refusal("event_files.not_a_plan") from error
    if not (b"%%EOF" in content if content_type == "application/pdf" else is_readable(content)):
        raise Refusal("event_files.damaged")
    return content


def _as_plan_or_photo(content: bytes) -> bytes:
    try:
        type_of(content[:_SIGNATURE_BYTES])
    except Refusal:
        return _photo(content)
    return _as_plan(content)


def _photo(content: bytes) -> bytes:
    if len(content) > limits.PHOTO_BYTES:
        raise reasons.Unusable(reasons.TOO_LARGE)
    return safe_copy(content).content
