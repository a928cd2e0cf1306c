from datetime import date, datetime, timedelta
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.orm import Mapped, foreign, mapped_column, relationship

from service import limits
from service.core.db import Model
from service.core.journal.models import Record
from service.core.languages import ENGLISH
from service.core.providers.sending import Channel
from workflows.conversation.updates import Weight
from workflows.releases.duties import Claim
from workflows.town.profile import FacilityType, Terms, Via
from workflows.triage.reading import HazardClass

_MATCHED = sa.text("facility_id IS NOT NULL")
#: Open, with a doubtful class or nobody responsible. A query must repeat it to use its index.
UNDECIDED = sa.text(
    "closed_at IS NULL AND no_release_at IS NULL"
    " AND (class_doubtful OR (NOT reporter_responsible AND party_name = ''))"
)
#: A query must repeat this too, to use its index.
IS_IMPORTED = sa.text("via = 'import'")
#: A call that staff log later than this is history, and its caller is not told to act.
_LOGGED_AS_HISTORY = timedelta(hours=6)


class Release(Model):
    __tablename__ = "releases"
    __table_args__ = (
        sa.Index(None, "facility_id", sqlite_where=_MATCHED, postgresql_where=_MATCHED),
        sa.Index(
            "ix_releases_undecided",
            "received_at",
            sqlite_where=UNDECIDED,
            postgresql_where=UNDECIDED,
        ),
        sa.Index(
            "ix_releases_imported",
            *("received_at", "id"),
            sqlite_where=IS_IMPORTED,
            postgresql_where=IS_IMPORTED,
        ),
    )

    id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    via: Mapped[Via]
    received_at: Mapped[datetime] = mapped_column(index=True)
    #: The same, unless staff logged an earlier call, fax or visit.
    notified_at: Mapped[datetime]
    #: The day on which it happened. Null until someone says.
    released_on: Mapped[date | None]
    #: The rules in force when it was reported.
    stored_terms: Mapped[dict[str, Any]] = mapped_column("terms")

    #: The current value of each fact. The journal has the first report word for word and every
    #: change since, and `additions` what the reporter said next.
    description: Mapped[str]
    location: Mapped[str]
    amount: Mapped[str]
    reached_water: Mapped[bool | None]
    claim: Mapped[Claim | None]
    facility_name: Mapped[str]
    facility_type: Mapped[FacilityType | None]
    reporter_name: Mapped[str]
    reporter_phone: Mapped[str]
    #: Their answer to the form's box. Null where none was offered.
    wants_texts: Mapped[bool | None]
    reporter_email: Mapped[str]
    #: The code of the language in which the reporter is written to.
    language: Mapped[str] = mapped_column(default=ENGLISH)
    #: Null where they have not said. They are then chased, in words that allow for a bystander.
    reporter_responsible: Mapped[bool | None]
    #: What was typed into a form's field and could not be used, by the field's name.
    unusable_answers: Mapped[dict[str, Any] | None]

    hazard_class: Mapped[HazardClass]
    class_doubtful: Mapped[bool]
    materials: Mapped[list[str]]
    gallons: Mapped[float | None]
    pounds: Mapped[float | None]
    evidence: Mapped[list[dict[str, Any]]]
    #: How surely each state or federal call was advised before the facts were last changed.
    earlier_advice: Mapped[dict[str, Any] | None]

    #: Since when it has needed an immediate notice. Null while it is nonhazardous.
    urgent_since: Mapped[datetime | None] = mapped_column(index=True)
    #: A digest of the phone or network address behind a public report, for flood control.
    sender: Mapped[str]
    #: Past the flood limit, and waiting for the next summary.
    held: Mapped[bool] = mapped_column(default=False, index=True)
    #: A responder found that nothing was released.
    no_release_at: Mapped[datetime | None]
    #: Bodies that knew before it was logged.
    already_told: Mapped[list[str]]
    #: When staff chose to send the routine notice without waiting for its day.
    hastened_at: Mapped[datetime | None]

    #: The person responsible, where staff have named one.
    party_name: Mapped[str] = mapped_column(default="")
    #: Where letters go. With nobody named, it is the one that staff gave for the reporter.
    party_address: Mapped[str] = mapped_column(default="")
    party_language: Mapped[str] = mapped_column(default=ENGLISH)
    waived_at: Mapped[datetime | None]
    #: The same in all those linked reports for which staff take one confirmation.
    joint_id: Mapped[int | None]
    #: When the first confirmation of another of them came.
    jointly_confirmed_at: Mapped[datetime | None]
    #: Something was signed or posted. Until then a change has nothing to be compared with.
    has_papers: Mapped[bool] = mapped_column(default=False)
    prevention: Mapped[str] = mapped_column(default="")
    last_written_at: Mapped[datetime]

    #: Its place in the register, if it has been matched to one.
    facility_id: Mapped[int | None] = mapped_column(sa.ForeignKey("facilities.id"))
    contained_at: Mapped[datetime | None]
    cleaned_up_at: Mapped[datetime | None]
    #: Staff have nothing more to do about it. The facility's record is still kept.
    closed_at: Mapped[datetime | None]
    #: The Town's copy was lawfully erased, and only a stub is left.
    disposed_at: Mapped[datetime | None]

    record: Mapped[Record] = relationship(lazy="joined", innerjoin=True)
    additions: Mapped[list["Addition"]] = relationship(order_by="Addition.id")
    correspondents: Mapped[list["Correspondent"]] = relationship(order_by="Correspondent.id")
    #: This and the next leave out what was taken back.
    confirmations: Mapped[list["Confirmation"]] = relationship(
        primaryjoin=lambda: (Release.id == Confirmation.release_id) & STANDING_CONFIRMATION,
        order_by="Confirmation.id",
    )
    agency_calls: Mapped[list["AgencyCall"]] = relationship(
        primaryjoin=lambda: (Release.id == AgencyCall.release_id) & STANDING_CALL,
        order_by="AgencyCall.id",
    )
    voidings: Mapped[list["ConfirmationVoiding"]] = relationship()
    #: Ask `is_imported` first, which needs no query.
    origin: Mapped["ImportedRow | None"] = relationship(
        primaryjoin=lambda: Release.id == foreign(ImportedRow.id), viewonly=True
    )

    @property
    def reference(self) -> str:
        return self.record.reference

    @property
    def is_imported(self) -> bool:
        """A row of an old log. It has no alert, obligation or correspondent, and gets none."""
        return self.via is Via.IMPORT

    @property
    def alert_id(self) -> int:
        """The record whose alert speaks for this release: itself, or a summary."""
        return self.record.bundled_in or self.id

    @property
    def terms(self) -> Terms:
        return msgspec.convert(self.stored_terms, Terms)

    @property
    def lacks_its_day(self) -> bool:
        """Its confirmation is counted from a day that nobody has given."""
        return not self.released_on and self.terms.confirmation.is_from_release

    @property
    def call_only(self) -> str:
        """The reporter's number, if it was given for calling back and must not be texted."""
        return self.reporter_phone if self.wants_texts is False else ""

    @property
    def every_confirmation(self) -> list["Confirmation"]:
        """With those that were taken back, oldest first."""
        voided = (each.confirmation for each in self.voidings)
        return sorted((*self.confirmations, *voided), key=lambda row: row.id)

    @property
    def is_history(self) -> bool:
        """Staff or a program logged it long after the call, and nothing has made it worse since."""
        is_late = self.received_at - self.notified_at > _LOGGED_AS_HISTORY
        is_logged = self.via not in (Via.TEXT, Via.EMAIL)
        return is_late and is_logged and self.urgent_since == self.received_at

    @property
    def is_long_past(self) -> bool:
        """So long that the bodies are only written to, and nobody is paged."""
        waited = self.received_at - self.notified_at
        return self.is_history and waited > timedelta(days=limits.PAGED_WITHIN_DAYS)

    @property
    def keepers_language(self) -> str:
        """That of whoever signs the confirmation and keeps the record. A witness's is not it."""
        is_reporters = not self.party_name and self.someone_responsible
        return self.language if is_reporters else self.party_language

    @property
    def someone_responsible(self) -> bool:
        return bool(self.party_name) or self.reporter_responsible is not False


class Addition(Model):
    """Something that the reporter said after the first report."""

    __tablename__ = "additions"

    id: Mapped[int] = mapped_column(primary_key=True)
    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), index=True)
    at: Mapped[datetime]
    text: Mapped[str]
    weight: Mapped[Weight | None]
    passed_on_at: Mapped[datetime | None]


class Correspondent(Model):
    """One address of the reporter, or of the person responsible."""

    __tablename__ = "correspondents"
    __table_args__ = (sa.UniqueConstraint("release_id", "address"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"))
    channel: Mapped[Channel]
    address: Mapped[str] = mapped_column(index=True)
    #: Staff named it as the responsible party's.
    of_party: Mapped[bool]
    #: Typed into the public form, and its owner has not yet been heard from.
    unproven: Mapped[bool]
    #: Nothing more goes to it: it was over the daily cap, disowned or replaced.
    muted: Mapped[bool] = mapped_column(default=False)
    disowned_at: Mapped[datetime | None]
    reminders: Mapped[int] = mapped_column(default=0)


class Confirmation(Model):
    """A signed statement. It never changes; a correction is another row."""

    __tablename__ = "confirmations"

    id: Mapped[int] = mapped_column(primary_key=True)
    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), index=True)
    #: For one on paper, the day that it came in, which may be before staff recorded it.
    received_at: Mapped[datetime]
    via: Mapped[str]
    signed_by: Mapped[str]
    description: Mapped[str]
    location: Mapped[str]
    amount: Mapped[str]
    actions_taken: Mapped[str]
    prevention: Mapped[str]
    scan_id: Mapped[int | None] = mapped_column(sa.ForeignKey("attachments.id"))


class ConfirmationVoiding(Model):
    """Staff's word that a confirmation does not count."""

    __tablename__ = "confirmation_voidings"

    id: Mapped[int] = mapped_column(sa.ForeignKey("confirmations.id"), primary_key=True)
    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), index=True)
    at: Mapped[datetime]
    voided_by: Mapped[str]
    reason: Mapped[str]

    confirmation: Mapped[Confirmation] = relationship(lazy="joined", innerjoin=True)


class AgencyCall(Model):
    """Someone's word that a state or federal office was called, or need not be."""

    __tablename__ = "agency_calls"

    id: Mapped[int] = mapped_column(primary_key=True)
    release_id: Mapped[int] = mapped_column(sa.ForeignKey("releases.id"), index=True)
    agency: Mapped[str]
    was_made: Mapped[bool]
    at: Mapped[datetime]
    recorded_by: Mapped[str]
    #: The agency's own number for it, or why no call was needed.
    note: Mapped[str]
    withdrawn_at: Mapped[datetime | None]


class LogImport(Model):
    """One loading of an old spill log."""

    __tablename__ = "log_imports"

    id: Mapped[int] = mapped_column(primary_key=True)
    filename: Mapped[str]
    imported_by: Mapped[str]
    spills: Mapped[int]
    #: Null while its rows are being written out of sight, and for good if that was cut short.
    imported_at: Mapped[datetime | None]
    withdrawn_at: Mapped[datetime | None]
    withdrawn_by: Mapped[str] = mapped_column(default="")
    withdrawn_because: Mapped[str] = mapped_column(default="")
    #: The withdrawal takes the rows that staff have worked on too.
    withdraws_all: Mapped[bool] = mapped_column(default=False)
    #: While a withdrawal is under way, the last row that it has looked at.
    withdrawn_through: Mapped[int | None]


class ImportedRow(Model):
    """What an old log said of one spill. A disposal leaves the keys, so that it stays away."""

    __tablename__ = "imported_rows"

    id: Mapped[int] = mapped_column(sa.ForeignKey("records.id"), primary_key=True)
    import_id: Mapped[int] = mapped_column(sa.ForeignKey("log_imports.id"), index=True)
    #: Digests by which it is known again: of its old number and day, if it has one, and its facts.
    number_key: Mapped[str]
    facts_key: Mapped[str]
    old_number: Mapped[str] = mapped_column(index=True)
    #: In the log's own words.
    material: Mapped[str]
    #: For each of its rows in the file: the `row`'s number, and the `read` and `unread` cells.
    rows: Mapped[list[dict[str, Any]]]

    log: Mapped[LogImport] = relationship(lazy="joined", innerjoin=True)


class StagedRelease(Model):
    """What differs between the releases of an import, until one statement copies them all."""

    __tablename__ = "staged_releases"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    import_id: Mapped[int]
    notified_at: Mapped[datetime]
    last_written_at: Mapped[datetime]
    released_on: Mapped[date | None]
    description: Mapped[str]
    location: Mapped[str]
    amount: Mapped[str]
    gallons: Mapped[float | None]
    pounds: Mapped[float | None]
    reached_water: Mapped[bool | None]
    hazard_class: Mapped[HazardClass]
    materials: Mapped[list[str]]
    facility_name: Mapped[str]
    facility_id: Mapped[int | None]


#: The kind of an imported row's record while it has no release: before it is live, or withdrawn.
UNUSED = "unused_reference"
#: The first entry in an imported row's journal.
IMPORTED = "row_imported"

STANDING_CONFIRMATION: sa.ColumnElement[bool] = Confirmation.id.not_in(
    sa.select(ConfirmationVoiding.id)
)
STANDING_CALL: sa.ColumnElement[bool] = AgencyCall.withdrawn_at.is_(None)
