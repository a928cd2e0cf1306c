"""Checking the record, whether it is the live one or a backup's."""

from contextlib import closing

import sqlalchemy as sa

from service.core.errors import Refusal
from service.core.installation import Transaction
from service.core.journal.attachments import first_altered
from service.core.journal.entries import first_fault
from service.core.journal.models import Record


def verify_records(tx: Transaction) -> int:
    """Returns how many there are, or refuses by naming the first entry or file that was altered."""
    count = 0
    records = sa.select(Record).order_by(Record.id).execution_options(yield_per=500)
    with closing(tx.session.scalars(records)) as found:
        for record in found:
            if position := first_fault(tx, record):
                raise Refusal(
                    "backups.entry_altered", position=position, reference=record.reference
                )
            if filename := first_altered(tx, record.id):
                raise Refusal("backups.file_altered", filename=filename, reference=record.reference)
            count += 1
    return count
