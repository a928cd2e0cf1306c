import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from service.core.db import Model


class GroupMember(Model):
    """One of two or more linked releases. One that is linked to none has no row."""

    __tablename__ = "release_groups"

    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), primary_key=True)
    #: The group's earliest report, which names the group and is a member too.
    earliest_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), index=True)


class Dismissal(Model):
    """Staff said that these are two spills. Each pair is stored both ways round."""

    __tablename__ = "link_dismissals"

    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), primary_key=True)
    other_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), primary_key=True)
