"""Taking a backup, and trying a restore, from inside the running service.

Both cap the memory of the process that they run in, so they run in another.
"""

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

from service import limits
from service.app.backups import encryption
from service.app.backups.backup import take_backup
from service.app.backups.restore import restore_backup
from service.app.health.backups import DOWNLOADED, REHEARSED, TAKEN
from service.core.errors import Refusal
from service.core.installation import Installation
from service.core.journal import entries
from service.core.journal.records import town_record
from service.core.settings import Settings
from service.toolkit.limited_process import LimitedProcess, TooCostly

T = TypeVar("T")

_CHILD = LimitedProcess(
    lambda: (2 * limits.BACKUP_MEMORY_BYTES, limits.BACKUP_SECONDS, 2 * limits.BACKUP_SECONDS)
)
_busy = threading.Lock()


def backup_to_download(installation: Installation, actor: str) -> IO[bytes]:
    """It leaves no file on the server, and does not count as the nightly one."""
    with _scratch(installation) as folder:
        file = folder / "backup"
        taken = _run(take_backup, installation, installation.settings.data_dir, file)
        if taken.fault:
            raise Refusal("backups.faulty_download", fault=taken.fault)
        _record(installation, DOWNLOADED, actor, digest=taken.manifest.heads_digest)
        return file.open("rb")


def rehearse(installation: Installation, backup: Path | IO[bytes], actor: str) -> None:
    """Restores it into a folder that is then thrown away, and records that it could be."""
    with _scratch(installation) as folder:
        file = backup if isinstance(backup, Path) else _saved(backup, folder / "The file")
        if encryption.is_encrypted(file):
            raise Refusal("backups.rehearse_elsewhere")
        try:
            done = _run(restore_backup, installation, folder / "data", file, overwrite=False)
        except Refusal as refusal:
            raise Refusal.worded(str(refusal).replace(f"{folder}/", "")) from None
    manifest = done.manifest
    if file is not backup and manifest.heads_digest not in _digests(installation):
        raise Refusal("backups.not_ours")
    taken_at = manifest.taken_at.isoformat()
    _record(installation, REHEARSED, actor, records=manifest.records, taken_at=taken_at)


@contextmanager
def _scratch(installation: Installation) -> Iterator[Path]:
    if installation.settings.database_url:
        raise Refusal("backups.use_pg_dump")
    if not _busy.acquire(blocking=False):
        raise Refusal("backups.busy")
    try:
        data_dir = installation.settings.data_dir
        with tempfile.TemporaryDirectory(prefix=".spillwire-rehearsal-", dir=data_dir) as name:
            yield Path(name)
    except TooCostly:
        raise Refusal("backups.too_long_for_a_page") from None
    except OSError as error:
        raise Refusal("backups.unreadable", cause=error.strerror or error) from error
    finally:
        _CHILD.close()
        _busy.release()


def _run(
    work: Callable[..., T], installation: Installation, data_dir: Path, file: Path, **options: Any
) -> T:
    """With no provider's settings, so that nothing in the copy can be sent."""
    ours = installation.settings
    settings = Settings(
        data_dir=data_dir,
        public_url=ours.public_url,
        town=ours.town,
        backup_recipients=ours.backup_recipients,
    )
    return _CHILD.run(work, settings, file, installation.clock.now(), **options)


def _saved(upload: IO[bytes], file: Path) -> Path:
    with file.open("wb") as copy:
        shutil.copyfileobj(upload, copy)
    return file


def _digests(installation: Installation) -> set[str]:
    with installation.reading() as tx:
        lines = [entries.read(tx, town_record(tx).id, kind) for kind in (TAKEN, DOWNLOADED)]
    return {line.details.get("digest", "") for some in lines for line in some}


def _record(installation: Installation, kind: str, actor: str, **details: Any) -> None:
    with installation.writing() as tx:
        entries.append(tx, town_record(tx).id, kind, actor, **details)
