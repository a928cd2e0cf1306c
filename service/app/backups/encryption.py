"""Backups in the age format. The server has only public keys, so it cannot read its own."""

from collections.abc import Sequence
from pathlib import Path

import pyrage
from pyrage.x25519 import Identity, Recipient

from service.core.errors import Refusal

_MARK, _END_OF_HEADER = b"age-encryption.org/v1\n", b"\n--- "
#: For a header or a key file. The library would read a header of any length into memory.
_MOST_BYTES = 64 * 1024
_SECRET = "AGE-SECRET-KEY-"


def new_key() -> tuple[str, str]:
    """The text of a key file, as `age-keygen` writes it, and the public key."""
    identity = Identity.generate()
    return f"# public key: {identity.to_public()}\n{identity}\n", str(identity.to_public())


def recipients_of(public_keys: Sequence[str]) -> list[Recipient]:
    if any(each.upper().startswith(_SECRET) for each in public_keys):
        raise Refusal("backups.secret_as_recipient")
    try:
        return [Recipient.from_str(each) for each in public_keys]
    except pyrage.RecipientError as error:
        raise Refusal("backups.bad_recipient") from error


def is_encrypted(file: Path) -> bool:
    return file.is_file() and _start_of(file).startswith(_MARK)


def encrypt(plain: Path, file: Path, recipients: list[Recipient]) -> None:
    with plain.open("rb") as source, file.open("wb") as target:
        try:
            pyrage.encrypt_io(source, target, recipients)
        except pyrage.EncryptError as error:
            raise OSError(str(error)) from error


def decrypt(file: Path, plain: Path, key_file: Path | None) -> None:
    if not key_file:
        raise Refusal("backups.needs_key")
    identities = _identities_in(key_file)
    if _END_OF_HEADER not in _start_of(file):
        raise Refusal("backups.damaged")
    with file.open("rb") as source, plain.open("wb") as target:
        try:
            pyrage.decrypt_io(source, target, identities)
        except (pyrage.DecryptError, OSError) as error:
            if "No matching keys" in str(error):
                raise Refusal("backups.wrong_key", key_file=key_file) from error
            raise Refusal("backups.damaged") from error


def _identities_in(key_file: Path) -> list[Identity]:
    words = _start_of(key_file).decode(errors="replace").split()
    try:
        if found := [Identity.from_str(each) for each in words if each.startswith(_SECRET)]:
            return found
    except pyrage.IdentityError:
        pass
    raise Refusal("backups.not_a_key", key_file=key_file)


def _start_of(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(_MOST_BYTES)
