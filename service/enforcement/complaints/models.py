from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, backref, foreign, mapped_column, relationship

from service.core.db import Model
from service.core.journal.models import Record
from service.core.languages import ENGLISH
from service.enforcement.cases.models import CaseFile
from workflows.enforcement.complaints import Timing
from workflows.enforcement.rules import Violation
from workflows.town.profile import Via


class Complaint(Model):
    __tablename__ = "complaints"

    id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    via: Mapped[Via]
    received_at: Mapped[datetime] = mapped_column(index=True)

    about: Mapped[Violation | None]
    description: Mapped[str]
    location: Mapped[str]
    timing: Mapped[Timing | None]
    #: In their own words, such as "most Friday nights".
    seen_when: Mapped[str]
    #: Whom they take to be responsible.
    suspect: Mapped[str]
    name: Mapped[str]
    phone: Mapped[str]
    #: Their answer to the form's box. Null where none was offered.
    wants_texts: Mapped[bool | None]
    email: Mapped[str]
    #: The code of the language in which the complainant is written to.
    language: Mapped[str] = mapped_column(default=ENGLISH)

    #: A digest of the network address behind a public complaint, for flood control.
    sender: Mapped[str]
    #: It came in a flood, so the desk had one message for all of them.
    in_flood: Mapped[bool] = mapped_column(default=False)

    #: The report of a spill that it also became.
    release_id: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"), index=True)
    case_id: Mapped[int | None] = mapped_column(sa.ForeignKey("records.id"), index=True)
    dismissed_at: Mapped[datetime | None]
    dismissed_because: Mapped[str] = mapped_column(default="")

    record: Mapped[Record] = relationship(foreign_keys=[id], lazy="joined", innerjoin=True)
    release: Mapped[Record | None] = relationship(foreign_keys=[release_id], lazy="joined")
    case: Mapped[Record | None] = relationship(foreign_keys=[case_id], lazy="joined")
    #: It gives a case its `complaints`, since cases cannot import this folder.
    case_file: Mapped[CaseFile | None] = relationship(
        primaryjoin=lambda: foreign(Complaint.case_id) == CaseFile.id,
        backref=backref("complaints", order_by=id, viewonly=True),
        viewonly=True,
    )

    @property
    def reference(self) -> str:
        return self.record.reference

    @property
    def is_waiting(self) -> bool:
        return not (self.case_id or self.dismissed_at)
