from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class Editions(Model):
    """Of a list that each import writes out anew. Its rows carry their edition's number."""

    __tablename__ = "editions"

    name: Mapped[str] = mapped_column(primary_key=True)
    #: Only its rows count.
    live: Mapped[int]
    #: The last that an import began. No other import may go on writing.
    latest: Mapped[int]
