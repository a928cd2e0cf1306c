"""The map of a filing's abutters, and the papers that are made from the list."""

import re
from typing import Any

from flask import Response, abort

from service.core.glossary import say
from service.core.installation import Transaction
from service.drawings.maps import Area
from service.drawings.shapes import Drawing
from service.places.mapping import town_map
from service.toolkit.pdf.builder import render_pdf
from service.toolkit.spreadsheets.formats import FORMATS
from service.toolkit.spreadsheets.writing import Listing
from service.toolkit.web.files import file_response
from service.wetlands.permits.abutters import drawing_up
from service.wetlands.permits.lookup import standing_of
from service.wetlands.permits.models import AbutterList, PermitFile
from service.wetlands.permits.published import as_published
from workflows.common.event_log import Event
from workflows.wetlands.events import AbuttersCertified, AffidavitFiled, OwnerServed

#: Each paper's content type. The glossary's [abutter_papers] names them.
PAPERS = {
    "sheet.pdf": "application/pdf",
    "notices.pdf": "application/pdf",
    "labels.pdf": "application/pdf",
    "affidavit.pdf": "application/pdf",
    **{f"list.{format}": content_type for format, (_, content_type) in FORMATS.items()},
}
_COLUMNS = ("number", "loc_id", "map_par_id", "site_address", "owner", "address", "feet", "note")
_LINES = re.compile(r"(?:((?:C/O|ATTN|%)[^,]*), )?(.+), ([^,]+,? [A-Z]{2},? [\d-]{5,10})", re.I)


def papers_for(tx: Transaction, file: PermitFile) -> list[str]:
    """With no list there are still a blank notice and an affidavit, for the Assessors' own."""
    if not drawing_up.needs_list(file):
        return []
    kept, rows = drawing_up.list_of(tx, file), drawing_up.abutters_of(tx, file)
    if not rows and not (kept and kept.drawn_at):
        return ["notices.pdf", "affidavit.pdf"]
    has_labels = any(row.owner and row.address for row in rows)
    return [name for name in PAPERS if has_labels or name != "labels.pdf"]


def paper_response(tx: Transaction, file: PermitFile, name: str) -> Response:
    """Slow, so never call it in a writing transaction."""
    if name not in papers_for(tx, file):
        abort(404, say("abutter_refusals.no_paper"))
    stem, format = name.split(".")
    if format == "pdf":
        drawing = map_of(tx, file) if stem == "sheet" else None
        said = summary(tx, file) | {"drawing": drawing}
        content = render_pdf(tx.installation.renderer, f"abutters/{stem}", **said)
    else:
        write, _ = FORMATS[format]
        content = b"".join(write(_listing(tx, file), tx.town.zone))
    return file_response(content, f"{file.reference}-abutters-{name}", PAPERS[name])


def summary(tx: Transaction, file: PermitFile) -> dict[str, Any]:
    """What the papers and the staff's pages all say."""
    kept, rows = drawing_up.list_of(tx, file), drawing_up.rows_of(tx, file)
    listed = [row for row in rows if not row.is_struck]
    standing = standing_of(tx, file)
    steps: list[type[Event]] = [AbuttersCertified, AffidavitFiled]
    steps += [OwnerServed] if standing.application.has_other_owner else []
    return {
        "file": file,
        "standing": standing,
        "steps": {step.name(): standing.log.last(step) for step in steps},
        "papers": papers_for(tx, file),
        "stale": [each.name() for each in standing.application.to_redo],
        "published": as_published(file),
        "now": tx.now,
        "drawn_at": kept.drawn_at if kept else None,
        "subjects": [lot for lot in kept.lots if lot["is_subject"]] if kept else [],
        "numbers": _numbers(kept),
        "listed": listed,
        "struck": [row for row in rows if row.is_struck],
        "addressees": drawing_up.addressees_among(listed),
        "warnings": drawing_up.warnings_of(tx, file, listed),
        "for_envelope": for_envelope,
    }


def map_of(tx: Transaction, file: PermitFile) -> Drawing | None:
    """As it was when the list was drawn up. Each abutter bears its number in the list."""
    import shapely

    kept = drawing_up.list_of(tx, file)
    if not kept or not kept.outlines:
        return None
    circle, *outlines = shapely.get_parts(shapely.from_wkb(kept.outlines))
    listed, numbers = {row.loc_id for row in drawing_up.abutters_of(tx, file)}, _numbers(kept)
    areas = [Area(circle, "radius")]
    for lot, outline in zip(kept.lots, outlines, strict=True):
        if lot["is_subject"]:
            areas.append(Area(outline, "subject", lot["label"]))
        else:
            style = "abutter" if lot["loc_id"] in listed else "parcel"
            areas.append(Area(outline, style, str(numbers[lot["loc_id"]])))
    feet = file.rules.abutter_feet
    description = tx.phrase("abutter_list", "map", feet=feet, reference=file.reference)
    legend = {style: tx.phrase("abutter_list", style, feet=feet) for style in ("radius", "parcel")}
    return town_map(tx, [], description, areas=areas, legend=legend)


def for_envelope(address: str) -> str:
    """The post office wants the town, state and ZIP code on a line of their own."""
    found = _LINES.fullmatch(address)
    return "\n".join(filter(None, found.groups())) if found else address


def _numbers(kept: AbutterList | None) -> dict[str, int]:
    others = [lot for lot in kept.lots if not lot["is_subject"]] if kept else []
    return {lot["loc_id"]: number for number, lot in enumerate(others, 1)}


def _listing(tx: Transaction, file: PermitFile) -> Listing:
    numbers, rows = _numbers(drawing_up.list_of(tx, file)), []
    for row in drawing_up.abutters_of(tx, file):
        note = tx.phrase("abutter_list", "note" if row.owner else "no_owner", row=row)
        rows.append([numbers.get(row.loc_id), *(getattr(row, n) for n in _COLUMNS[1:-1]), note])
    title = tx.phrase("abutter_list", "title", reference=file.reference)
    return Listing(title, [tx.phrase("abutter_columns", column) for column in _COLUMNS], rows)
