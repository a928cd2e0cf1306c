"""A town's profile: every number, recipient list and citation that the rules use."""

from collections.abc import Iterable
from datetime import date, time
from enum import StrEnum
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import msgspec

from workflows.common.calendar import BusinessCalendar, calendar_to_keep
from workflows.common.holidays import HolidayRule
from workflows.common.places import map_url
from workflows.common.profile_section import Bodies as Bodies
from workflows.common.profile_section import Count, Section, SomeBodies
from workflows.enforcement.exemptions import ExemptionRules
from workflows.enforcement.rules import EnforcementRules
from workflows.wetlands.rules import WetlandsRules

LocalTime = Annotated[time, msgspec.Meta(tz=False)]
#: As in MassGIS's Level 3 standard.
ParcelField = Literal[
    "LOC_ID", "MAP_PAR_ID", "PROP_ID", "POLY_TYPE", "TOWN_ID", "CITY", "SITE_ADDR",
    "ADDR_NUM", "FULL_STR", "OWNER1", "OWNER2", "OWN_CO", "OWN_ADDR", "OWN_CITY",
    "OWN_STATE", "OWN_ZIP",
]  # fmt: skip


class Via(StrEnum):
    """How a report reached the Town."""

    WEB = "web"
    TEXT = "text"
    EMAIL = "email"
    API = "api"
    PHONE = "phone"
    FAX = "fax"
    IN_PERSON = "in_person"
    #: A row of an old log, which was never a report to Spillwire.
    IMPORT = "import"


class FacilityType(StrEnum):
    COMMERCIAL = "commercial"
    INDUSTRIAL = "industrial"
    RESIDENTIAL = "residential"
    MUNICIPAL = "municipal"
    OTHER = "other"


class Body(Section, frozen=True):
    name: str
    aliases: tuple[str, ...] = ()
    copy_to: Bodies = ()
    phone: str | None = None
    address: str | None = None


class ImmediateNoticeRule(Section, frozen=True):
    citation: str
    to: SomeBodies
    within_minutes: Count
    also_if_reached_water: Bodies = ()


class RoutineNoticeRule(Section, frozen=True):
    citation: str
    to: SomeBodies
    business_days: Count
    send_at: time
    at_once_in_office_hours: bool = False
    at_once_if_reached_water: Bodies = ()


class ConfirmationRule(Section, frozen=True):
    citation: str
    to: SomeBodies
    business_days: Count
    required_after: tuple[Via, ...]
    remind_at: time
    daily_for_days: Count
    then_every_days: Count
    #: While the day of the release is unknown, the notice stands in: it was no later than that.
    counts_from: Literal["notice", "release"] = "notice"

    @property
    def is_from_release(self) -> bool:
        return self.counts_from == "release"


class RetentionRule(Section, frozen=True):
    citation: str
    facility_types: tuple[FacilityType, ...]
    years: Count


class EscalationRule(Section, frozen=True):
    must_acknowledge: Bodies
    #: The body that takes charge. It can stand the others down, and a reporter is told to phone
    #: if it has not answered.
    lead: str
    #: Bodies that may acknowledge for another, having reached it by radio.
    dispatchers: Bodies = ()
    step_minutes: Count = 5
    repeats: Annotated[int, msgspec.Meta(ge=0, le=20)] = 2
    tell_reporter_after_minutes: Count = 10


class Agency(Section, frozen=True):
    """A state or federal office that may have to be called too, and what sets that off."""

    name: str
    citation: str
    #: Zero means at once.
    within_hours: Annotated[int, msgspec.Meta(ge=0)]
    phone: str = ""
    written_within_days: Count | None = None
    owed_by: Literal["responsible_party", "town"] = "responsible_party"
    oil_gallons: float | None = None
    vegetable_oil_gallons: float | None = None
    sheen: bool = False
    reportable_quantity: bool = False
    #: Whether it goes by the federal reportable quantities. Any other goes by the state's.
    federal: bool = False
    sewer_overflow: bool = False
    #: Not an office to call: the warning that a sewer's operator gives of an overflow into water.
    public_advisory: bool = False

    @property
    def takes_spills(self) -> bool:
        has_threshold = self.oil_gallons is not None or self.vegetable_oil_gallons is not None
        return has_threshold or self.sheen or self.reportable_quantity

    @property
    def is_state_spill_line(self) -> bool:
        return self.takes_spills and not self.federal


class AuditRule(Section, frozen=True):
    """Asking a facility to attest that its records are on site."""

    business_days: Count = 10
    #: The month in which every facility with a record to keep is asked. None for on demand only.
    yearly_in_month: Annotated[int, msgspec.Meta(ge=1, le=12)] | None = None


class TownCopyRule(Section, frozen=True):
    """How long the Town keeps its own copy, which is a public record."""

    years: Count = 7
    #: Whose written approval disposal needs.
    approver: str = "the state"


class ReportingRule(Section, frozen=True):
    """The stormwater permit's year."""

    year_starts_in_month: Annotated[int, msgspec.Meta(ge=1, le=12)] = 7
    #: Days from the year's last day to the day that its report is due.
    due_after_days: Count = 90
    #: The body for which the report is prepared.
    to: str | None = None


class Offices(Section, frozen=True):
    """Offices that papers name, and to which Spillwire sends nothing."""

    assessors: str = "Board of Assessors"
    land_records: str = "Registry of Deeds"
    #: Where registered (Torrens) land is recorded. Blank in a state that has none.
    registered_land: str = "Land Court"
    takes_fines: str = "Town Clerk"
    takes_fines_address: str = ""
    #: Where a ticket says to appear. If it is blank, staff type it on each ticket.
    court_address: str = ""
    counsel: str = "Town Counsel"


class ReleaseRules(Section, frozen=True):
    immediate_notice: ImmediateNoticeRule
    routine_notice: RoutineNoticeRule
    confirmation: ConfirmationRule
    retention: RetentionRule


class Terms(ReleaseRules, frozen=True):
    """The rules that bind one release. It keeps a copy, so a changed profile moves no deadline."""

    #: None only in a release from before schema 0006, until the migration completes it.
    agencies: dict[str, Agency] | None = None


class Town(ReleaseRules, frozen=True):
    name: str
    state: str
    time_zone: str
    office_opens: LocalTime
    office_closes: LocalTime
    desk: str
    bodies: dict[str, Body]
    escalation: EscalationRule
    #: The name or path of the profile that gave whatever this one left out.
    based_on: str = ""
    dispatch_phone: str = "911"
    agencies: dict[str, Agency] = msgspec.field(default_factory=dict)
    holidays: HolidayRule = HolidayRule()
    offices: Offices = Offices()
    #: The name that the town's parcel file has for each.
    parcel_fields: dict[ParcelField, str] = msgspec.field(default_factory=dict)
    audits: AuditRule = AuditRule()
    town_copy: TownCopyRule = TownCopyRule()
    reporting: ReportingRule = ReportingRule()
    enforcement: EnforcementRules | None = None
    exemptions: ExemptionRules | None = None
    wetlands: WetlandsRules | None = None
    neighbors: tuple[str, ...] = ()
    state_plane: str | None = None
    #: Of its center, for sunset and sunrise.
    latitude: Annotated[float, msgspec.Meta(ge=-90, le=90)] | None = None
    longitude: Annotated[float, msgspec.Meta(ge=-180, le=180)] | None = None
    map_search_url: Annotated[str, msgspec.Meta(pattern=r"^https://.*\{query\}")] = (
        "https://www.openstreetmap.org/search?query={query}"
    )
    directions_url: Annotated[str, msgspec.Meta(pattern=r"^https://.*\{query\}")] = (
        "https://www.google.com/maps/dir/?api=1&destination={query}"
    )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def terms(self) -> Terms:
        notices = self.immediate_notice, self.routine_notice
        return Terms(*notices, self.confirmation, self.retention, self.agencies)

    @property
    def stored_calendar(self) -> str:
        return calendar_to_keep(self.time_zone, self.state, self.holidays)

    @property
    def commission(self) -> str:
        """What follows "the" when the wetlands authority is named in passing."""
        return self.wetlands.authority_in_short if self.wetlands else "Commission"

    @property
    def required_bodies(self) -> Bodies:
        """Every body to which the bylaw owes something."""
        owed = {*self.immediate_notice.to, *self.routine_notice.to, *self.confirmation.to}
        return tuple(body for body in self.bodies if body in owed)

    def calendar(self, closures: Iterable[date] = ()) -> BusinessCalendar:
        return BusinessCalendar(self.zone, self.state, frozenset(closures), self.holidays)

    def map_url(
        self, words: str, latitude: float | None, longitude: float | None, *, in_town: bool
    ) -> str:
        name = self.name if in_town else ""
        return map_url(self.map_search_url, name, self.state, words, latitude, longitude)

    def body_name(self, body: str) -> str:
        """An old record may name a body that the profile has since dropped."""
        return self.bodies[body].name if body in self.bodies else body

    def copied(self, body: str) -> Bodies:
        return self.bodies[body].copy_to if body in self.bodies else ()

    def answered_for(self, bodies: Iterable[str]) -> Bodies:
        """Whose acknowledgement someone of these bodies gives. The Fire Chief gives Fire's."""
        own = set(bodies)
        return tuple(
            body for body in self.escalation.must_acknowledge if own & {body, *self.copied(body)}
        )

    def with_copies(self, bodies: Iterable[str]) -> Bodies:
        """Whatever goes to Fire goes to the Fire Chief too."""
        return tuple(dict.fromkeys(each for body in bodies for each in (body, *self.copied(body))))
