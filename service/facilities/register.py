"""Looking facilities up."""

import sqlalchemy as sa

from service.facilities.models import FacilityPerson
from service.site import Transaction


def registered_to(tx: Transaction, phone: str) -> FacilityPerson | None:
    """None for the number of someone who has several facilities: they are asked which."""
    people = tx.session.scalars(sa.select(FacilityPerson).filter_by(phone=phone)).all()
    return people[0] if len({person.facility_id for person in people}) == 1 else None
