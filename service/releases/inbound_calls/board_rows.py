"""The calls that staff see: those on the board, and all of them."""

import sqlalchemy as sa

from service.releases.inbound_calls.models import InboundCall

ALL_CALLS = sa.select(InboundCall).order_by(InboundCall.id.desc())
#: Under way, not yet logged, or ended with nobody told.
WAITING_CALLS = (
    sa.select(InboundCall)
    .where(InboundCall.listed_at.is_not(None))
    .order_by(InboundCall.listed_at.desc(), InboundCall.id.desc())
)
