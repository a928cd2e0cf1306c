"""§ 290-9B: a commercial or industrial facility keeps a record of the discharge on site."""

from datetime import date

from workflows.calendar import add_years
from workflows.town import FacilityType, RetentionRule


def retain_until(
    facility_type: FacilityType | None, last_written_on: date, rule: RetentionRule
) -> date | None:
    """Counted from the later of the report and the record's last amendment.

    A facility of unknown type is treated as commercial until staff say otherwise.
    """
    if (facility_type or FacilityType.COMMERCIAL) not in rule.facility_types:
        return None
    return add_years(last_written_on, rule.years)
