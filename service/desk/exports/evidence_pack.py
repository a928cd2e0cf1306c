"""The evidence pack, a ZIP that anyone can check."""

import hashlib
import json
import re
import zipfile
from dataclasses import dataclass
from datetime import UTC
from typing import IO, Any

import sqlalchemy as sa

from service.core.installation import Installation
from service.core.journal.models import Attachment
from service.desk.exports.record_contents import Dossier, ExportedFile, Part
from service.enforcement.event_log.fields import described
from service.toolkit.photos.models import Photo
from service.toolkit.redaction import has_link, unlinked
from workflows.common.text import to_gsm

_LONGEST_NAME = 80
_PICTURE_TYPES = {
    rb"\xff\xd8\xff": "jpg",
    rb"\x89PNG": "png",
    rb"GIF8": "gif",
    rb"RIFF....WEBP": "webp",
    rb"II\*\0|MM\0\*": "tif",
    rb"....ftypavi": "avif",
    rb"....ftyp(he|mif1|msf1)": "heic",
}


@dataclass(frozen=True)
class Enclosed:
    file: ExportedFile
    path: str
    #: Of the bytes in the pack.
    sha256: str


def write_pack(installation: Installation, dossier: Dossier, maker: str, target: IO[bytes]) -> None:
    """One file is in memory at a time."""
    from service.toolkit.pdf.builder import render_pdf

    reference, sums = dossier.record.reference, {}
    made = dossier.now.astimezone(installation.town.zone).timetuple()[:6]
    with zipfile.ZipFile(target, "w") as archive:

        def put(path: str, content: bytes) -> str:
            member = zipfile.ZipInfo(f"{reference}-evidence/{path}", made)
            member.external_attr = 0o100644 << 16
            # Pictures and scans, which are the files in folders, are compressed already.
            member.compress_type = zipfile.ZIP_STORED if "/" in path else zipfile.ZIP_DEFLATED
            archive.writestr(member, content)
            sums[path] = hashlib.sha256(content).hexdigest()
            return sums[path]

        enclosed = []
        for number, file in enumerate(dossier.files, 1):
            if (content := _content(installation, file)) is not None:
                path = _path(number, file, content)
                enclosed.append(Enclosed(file, path, put(path, content)))
        context = {"dossier": dossier, "maker": maker, "altered": _altered(dossier, enclosed)}
        pdf = render_pdf(
            installation.renderer,
            "evidence",
            **context,
            enclosed=enclosed,
            typed=unlinked,
            private=unlinked,
            reported=unlinked,
            noted=unlinked,
            fields_of=lambda event: described(installation.renderer, event),
            who=unlinked,
            sentence=lambda line: unlinked(installation.renderer.told(line)),
        )
        put(f"{reference}-evidence.pdf", pdf)
        put("journal.json", json.dumps(list(map(_journal, dossier.parts)), indent=1).encode())
        note = installation.renderer.render("documents/pack_note.txt", **context)
        put("README.txt", f"{note}\n".encode())
        put("SHA256SUMS", "".join(f"{sums[path]}  {path}\n" for path in sorted(sums)).encode())


def _content(installation: Installation, file: ExportedFile) -> bytes | None:
    with installation.reading() as tx:
        if file.is_original:
            return tx.session.scalar(sa.select(Photo.original).filter_by(id=file.id))
        return tx.session.scalar(sa.select(Attachment.content).filter_by(id=file.id))


def _path(number: int, file: ExportedFile, content: bytes) -> str:
    """The number keeps namesakes apart, and keeps a name from being one that Windows reserves."""
    name = re.sub(r"[^A-Za-z0-9._-]+|\.{2,}", "-", to_gsm(file.filename))[-_LONGEST_NAME:]
    name = f"{number:02d}-{name.strip('.-') or 'file'}"
    if not file.is_original:
        return f"attachments/{name}"
    types = (kind for start, kind in _PICTURE_TYPES.items() if re.match(start, content, re.DOTALL))
    return f"originals/{name}.{next(types, 'bin')}"


def _altered(dossier: Dossier, enclosed: list[Enclosed]) -> list[str]:
    """The files that are missing, or are no longer what was filed."""
    found = {each.sha256 for each in enclosed}
    filed = [
        (line.details["filename"], line.details[key])
        for line in dossier.parts[0].lines
        for kind, key in (("attached", "sha256"), ("photo_added", "original_sha256"))
        if line.kind == kind and line.details.get(key)
    ] + [(each.filename, each.sha256) for each in dossier.files if each.sha256]
    return list(dict.fromkeys(name for name, digest in filed if digest not in found))


def _journal(part: Part) -> dict[str, Any]:
    listed = []
    for entry, payload in part.chain:
        # A payload cannot be edited without breaking its digest, but it can be left out.
        absent = "erased" if not payload else "private link" if has_link(payload.content) else None
        listed.append(
            {
                "position": entry.position,
                "at": entry.at.astimezone(UTC).isoformat(timespec="microseconds"),
                "kind": entry.kind,
                "salt": payload.salt if payload and not absent else None,
                "content": payload.content if payload and not absent else None,
                "left_out": absent,
                "digest": entry.digest,
                "hash": entry.hash,
            }
        )
    return {
        "reference": part.record.reference,
        "length": part.record.journal_length,
        "head": part.record.journal_head,
        "first_altered_entry": part.fault,
        "entries": listed,
    }
