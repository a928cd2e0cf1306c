"""A double tap, a browser's second post and an API retry all do their work once."""

import hashlib
import json
from dataclasses import dataclass
from typing import Self

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.models import RequestKey


@dataclass(frozen=True)
class Once:
    key: str
    fingerprint: str

    @classmethod
    def of(cls, *key: object, content: object = None) -> Self:
        return cls(_digest(key), _digest(content))

    def earlier_record_id(self, tx: Transaction) -> int | None:
        earlier = tx.session.get(RequestKey, self.key)
        if earlier and earlier.fingerprint != self.fingerprint:
            raise Refusal("journal.key_reused", field="Idempotency-Key")
        return earlier.record_id if earlier else None

    def remember(self, tx: Transaction, record_id: int) -> None:
        tx.session.add(RequestKey(**vars(self), record_id=record_id, created_at=tx.now))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
