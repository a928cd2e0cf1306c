import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class Party(Model):
    __tablename__ = "parties"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    address: Mapped[str]
    phone: Mapped[str]
    #: The phone came from a public form without consent to texts.
    call_only: Mapped[bool] = mapped_column(default=False)
    email: Mapped[str]
    #: Anyone could have typed it, so nothing is matched to it until staff choose it.
    is_from_public: Mapped[bool] = mapped_column(default=False)
    #: Name and address without case, punctuation or abbreviations, by which a party is known again.
    name_key: Mapped[str] = mapped_column(index=True)
    address_key: Mapped[str]
    #: It was found to be the same as another, and is kept so that its spelling is still known.
    merged_into_id: Mapped[int | None] = mapped_column(sa.ForeignKey("parties.id"))
