"""A caller's recording: fetched, kept with the release, and then deleted at Twilio."""

import logging
import re
from collections.abc import Callable
from datetime import timedelta

import sqlalchemy as sa

from service.core.installation import Installation, Transaction
from service.core.journal import entries
from service.core.journal.attachments import attach, attachments_of, has_room
from service.core.journal.records import town_record
from service.core.obligations.timers import BackgroundJob, Due, NotYet, set_timer
from service.core.providers.sending import SendError
from service.core.providers.twilio import Twilio
from service.releases.inbound_calls import reporting
from service.releases.inbound_calls.line import Line
from service.releases.inbound_calls.models import InboundCall
from service.releases.models import Release
from service.toolkit.photos import twilio_media
from service.toolkit.photos.reasons import Unusable

log = logging.getLogger(__name__)

#: The kind of attachment.
RECORDING = "recording"
FETCH, DELETE = "fetch_recording", "delete_recording"
WAITING, KEPT, LOST = "waiting", "kept", "lost"
KEEP_TRYING_FOR = timedelta(days=1)
#: Jobs run one at a time, so a deletion that keeps failing must not keep the rest waiting.
_QUICK_TRIES, _THEN_EVERY = 3, timedelta(hours=6)
_SID = re.compile(r"RE\w{1,64}", re.ASCII)


def note(line: Line) -> None:
    """Twilio tells of a recording twice, in either order. Whichever comes first pages."""
    tx, call, fields = line.tx, line.call, line.fields
    sid = fields.get("RecordingSid") or fields.get("RecordingUrl", "").rpartition("/")[2]
    status = fields.get("RecordingStatus", "completed")
    if not _SID.fullmatch(sid) or status not in ("completed", "failed"):
        return
    if call.recordings.get(sid, WAITING) != WAITING:
        return
    if status == "completed" and fields.get("RecordingDuration") == "0":
        if sid not in call.recordings:
            _delete_later(tx, sid)
        return
    if not call.record_id:
        reporting.report(tx, call, "", reporting.doubt(tx, "recorded"))
    if status == "failed":
        _lose(tx, call, sid)
    else:
        call.recordings = {**call.recordings, sid: WAITING}
        set_timer(tx, line.release.id, FETCH, tx.now, f"{call.sid} {sid}")


def fetch(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    """One that cannot be kept here is left at Twilio, whose copy is then the only one."""
    call_sid, _, sid = due.key.rpartition(" ")
    its_call = sa.select(InboundCall).filter_by(sid=call_sid)
    with installation.reading() as tx:
        is_last_try = tx.now >= tx.session.scalars(its_call).one().started_at + KEEP_TRYING_FOR
    settings = installation.settings
    try:
        audio = twilio_media.download(settings, Twilio(settings).recording_url(sid))
        if not has_room(installation, len(audio)):
            raise NotYet("the disk has no room for it")
    except (NotYet, Unusable) as error:
        if isinstance(error, NotYet) and not is_last_try:
            raise
        return lambda tx: _lose(tx, tx.session.scalars(its_call).one(), sid)
    return lambda tx: _keep(tx, tx.session.scalars(its_call).one(), sid, audio)


def _keep(tx: Transaction, call: InboundCall, sid: str, audio: bytes) -> None:
    release = tx.session.get_one(Release, call.record_id)
    call.recordings = {**call.recordings, sid: KEPT}
    attach(
        tx,
        release.id,
        kind=RECORDING,
        filename=f"call-{len(attachments_of(tx, release.id, RECORDING)) + 1}.wav",
        content_type="audio/wav",
        content=audio,
        actor=entries.SYSTEM,
    )
    _delete_later(tx, sid)
    reporting.pass_on(tx, release, tx.phrase("calls", "recording_ready"))


def _lose(tx: Transaction, call: InboundCall, sid: str) -> None:
    call.recordings = {**call.recordings, sid: LOST}
    assert call.record_id
    entries.append(tx, call.record_id, "recording_lost", entries.SYSTEM, sid=sid)


def _delete_later(tx: Transaction, sid: str) -> None:
    """On the town's record, so that no disposal leaves Twilio with a copy."""
    set_timer(tx, town_record(tx).id, DELETE, tx.now, sid)


def delete(installation: Installation, due: Due) -> Callable[[Transaction], None]:
    try:
        Twilio(installation.settings).delete_recording(due.key)
    except SendError as error:
        if due.failures + 1 < _QUICK_TRIES:
            raise NotYet(str(error)) from None
        log.warning("Twilio's copy of a recording is not yet deleted: %s", error)
        return lambda tx: set_timer(tx, due.record_id, DELETE, tx.now + _THEN_EVERY, due.key)
    return lambda _tx: None


BACKGROUND_JOBS: dict[str, BackgroundJob] = {FETCH: fetch, DELETE: delete}
