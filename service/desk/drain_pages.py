"""The drain network's state, and the places in it for DPW to mend."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from service.core.glossary import say
from service.core.installation import Transaction
from service.desk.exports.downloads import download
from service.drawings.maps import Area, Mark
from service.drawings.shapes import Drawing
from service.places.addresses.gazetteer import current_gazetteer
from service.places.drains.current import current_network
from service.places.drains.network import Network
from service.places.drains.report import PAGE, MapFault, report_on
from service.places.drains.tracing import outfall_at, pipes_within
from service.places.mapping import town_map
from service.places.models import NEAR_METERS
from service.toolkit.spreadsheets.writing import Listing
from service.toolkit.web import current_installation
from service.toolkit.web.access import STAFF, allow
from workflows.common.places import meters_between, parse_pin

blueprint = Blueprint("drains", __name__, url_prefix=PAGE)

_ROWS_SHOWN = 100
_CLOSE_UP_FEET, _CLOSE_UP_DEGREES = 250, 0.002


@blueprint.get("")
@allow(*STAFF)
def network() -> ResponseReturnValue:
    """With `at`, the map is a close-up of that point."""
    with current_installation().reading() as tx:
        if (drains := current_network(tx)) is None:
            return render_template("pages/drains/network.html", report=None)
        report, pin = report_on(drains), parse_pin(request.args.get("at"))
        shown = report.faults[:_ROWS_SHOWN]
        around = Mark(pin.latitude, pin.longitude, "focus") if pin else None
        return render_template(
            "pages/drains/network.html",
            report=report,
            rows=[(fault, _address_near(tx, fault)) for fault in shown],
            drawing=_map(tx, drains, shown, around),
            is_close_up=bool(around),
        )


@blueprint.get("/to-mend.<any(csv, xlsx):format>")
@allow(*STAFF)
def to_mend(format: str) -> ResponseReturnValue:
    with current_installation().reading() as tx:
        faults = report_on(current_network(tx) or abort(404)).faults
    rows = (
        (
            f.what,
            f.name,
            round(f.feet) or None,
            f.basins,
            round(f.latitude, 6),
            round(f.longitude, 6),
        )
        for f in faults
    )
    listing = Listing(say("drain_report.title"), say("drain_report.headings").split("|"), rows)
    return download(current_installation(), listing, format, "drains-to-mend")


def _address_near(tx: Transaction, fault: MapFault) -> str:
    if not (gazetteer := tx.once(current_gazetteer)):
        return ""
    point, meters = gazetteer.nearest_to(gazetteer.at(fault.latitude, fault.longitude))
    return point.address if meters <= NEAR_METERS else ""


def _map(
    tx: Transaction, drains: Network, faults: list[MapFault], around: Mark | None
) -> Drawing | None:
    import shapely

    marks = [
        Mark(
            each.latitude, each.longitude, "hazardous" if each.is_dead_end else "unknown", each.what
        )
        for each in faults
    ]
    middle = (around.latitude, around.longitude) if around else (0, 0)
    reach = _CLOSE_UP_DEGREES if around else 180
    corners = [(middle[0] + way * reach, middle[1] + way * reach) for way in (-1, 1)]
    lines = [[point[::-1] for point in line] for line in pipes_within(tx, *corners)]
    areas = [Area(shapely.MultiLineString(lines), "drain")]
    if around:
        near = drains.outfalls_near(drains.flat.at(*middle), _CLOSE_UP_FEET)
        ends = [outfall_at(drains, index) for _, index in near if drains.nodes[index].is_sure]
        marks = [
            mark
            for mark in marks
            if meters_between(middle, (mark.latitude, mark.longitude)) < NEAR_METERS
        ]
        marks += [Mark(each.latitude, each.longitude, "outfall", each.label) for each in ends]
        basins = [drains.flat.degrees(drains.nodes[index].at)[::-1] for index in drains.entries]
        areas.append(Area(shapely.MultiPoint(basins), "basin"))
    legend = {"hazardous": say("drain_report.stops"), "unknown": say("drain_report.unsure")}
    return town_map(
        tx,
        marks,
        say("drain_report.map"),
        areas=areas,
        around=around,
        radius_feet=_CLOSE_UP_FEET,
        legend=legend,
        marks_center=False,
    )
