"""The fields of an old log, and the headings that towns and states give them, the best first."""

from service.toolkit.spreadsheets.columns import Column


def _column(name: str, headings: str, *, multiline: bool = False) -> Column:
    aliases = tuple(each.strip() for each in headings.split(","))
    return Column(name, aliases, multiline=multiline, lenient=True)


_NUMBERS = ", ".join(
    f"{what} {number}"
    for what in (
        *(
            "spill",
            "release tracking",
            "release",
            "incident",
            "case",
            "report",
            "nrc report",
            "nrc",
        ),
        *(
            "log",
            "record",
            "file",
            "event",
            "call",
            "ticket",
            "tracking",
            "reference",
            "ref",
            "old",
        ),
    )
    for number in ("number", "no", "num", "nbr", "id")
)
COLUMNS = (
    _column("old_number", f"{_NUMBERS}, rtn, seqnos, reference, ref, id, number, no"),
    _column(
        "notified_at",
        """notified, date notified, notification date, notif date, date reported, reported date,
        report date, reported, reported on, reported at, date time reported,
        date reported time reported, received date, date received, date time received, received,
        call date, open date, date, date time, date and time, when""",
    ),
    _column(
        "time",
        """time reported, reported time, time received, received time, notification time,
        call time, time of call, spill time, incident time, time of spill""",
    ),
    _column(
        "released_on",
        """spill date, date of spill, release date, date of release, release date and time,
        incident date, date of incident, incident date time, date occurred, occurred""",
    ),
    _column(
        "description",
        """description of incident, incident description, spill description, narrative,
        what happened, details, summary, text, remarks, comments, notes, action taken,
        actions taken, action taken comments, emergency measures""",
        multiline=True,
    ),
    _column(
        "location",
        """address, street address, location address, release address, site address, street 1,
        street, location of reported release, incident location, spill location, place, where""",
    ),
    _column(
        "town",
        """city, city town, town of release, municipality, locality, nearest city,
        location nearest city""",
    ),
    _column(
        "material",
        """materials, material name, name of material, material spilled, substance,
        release substance, chemical, chemical name, product, commodity, pollutant,
        what was spilled, what spilled, product spilled, substance spilled""",
    ),
    _column(
        "gallons",
        """gal, gals, amount gal, amount gallons, quantity gal, quantity gallons, qty gal,
        volume gal, volume gallons, total quantity gallons, gallons spilled, gallons released,
        est gal, est gallons, estimated gallons""",
    ),
    _column(
        "pounds",
        "lbs, amount lbs, amount pounds, quantity lbs, quantity pounds, total quantity pounds",
    ),
    _column(
        "amount",
        """quantity, qty, volume, amount spilled, amount released, quantity spilled,
        quantity released, amount of material, how much""",
    ),
    _column("units", "unit, unit of measure, uom"),
    _column(
        "facility",
        """facility name, program facility name, business, business name, company, site name,
        site name location aid, responsible company, responsible party,
        responsible party discharger, responsibile party discharger, spiller""",
    ),
    _column("reached_water", "if reached water, reached drain, in water, in drain, got in drain"),
    _column("latitude", "lat"),
    _column("longitude", "lon, long, lng"),
)
