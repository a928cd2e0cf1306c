"""Whether someone who typed a number into a public form has agreed to texts.

A record's `wants_texts` is None where no box was offered: a text, the API, what staff log, and
anything from before there was a box. Only False keeps texts from a number.
"""

from typing import Protocol

from service.core.installation import Transaction
from service.core.journal import entries
from workflows.common.addresses import is_textable


class Asked(Protocol):
    id: int
    wants_texts: bool | None


def may_offer(record: Asked, phone: str) -> bool:
    return record.wants_texts is False and is_textable(phone)


def choose(tx: Transaction, record: Asked, wants_texts: bool, actor: str) -> bool:
    """Returns whether that changed their answer."""
    if wants_texts is (record.wants_texts is not False):
        return False
    record.wants_texts = wants_texts
    entries.append(tx, record.id, "texts_chosen", actor, wants_texts=wants_texts)
    return True
