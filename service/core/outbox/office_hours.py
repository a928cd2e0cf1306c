"""Texts and calls about paperwork wait for office hours. E-mail goes at once."""

from datetime import datetime

from service.core.installation import Transaction
from service.core.obligations.ledger import business_calendar
from service.core.providers.sending import Channel


def decent_hour(tx: Transaction, channel: Channel) -> datetime:
    """The earliest time at which paperwork may be sent by this channel."""
    if channel is Channel.EMAIL:
        return tx.now
    calendar = business_calendar(tx)
    day = calendar.roll_forward(tx.today)
    if tx.now >= calendar.at(day, tx.town.office_closes):
        day = calendar.add(day, 1)
    return max(tx.now, calendar.at(day, tx.town.office_opens))
