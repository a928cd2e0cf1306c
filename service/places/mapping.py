"""Maps on the town's own address points."""

from collections.abc import Iterable, Mapping

from service.core.installation import Transaction
from service.drawings.frames import Frame
from service.drawings.maps import Area, Mark, draw_map
from service.drawings.shapes import Drawing
from service.places.addresses.gazetteer import current_gazetteer


def town_map(
    tx: Transaction,
    marks: Iterable[Mark],
    description: str,
    *,
    areas: Iterable[Area] = (),
    around: Mark | None = None,
    radius_feet: float = 600,
    legend: Mapping[str, str] | None = None,
    marks_center: bool = True,
    frame: Frame | None = None,
) -> Drawing | None:
    """The town, or a close-up `around` a mark, which is drawn too. None if it would say nothing."""
    marks, areas = list(marks), [area for area in areas if not area.geometry.is_empty]
    points = {(mark.latitude, mark.longitude) for mark in marks}
    if around and marks_center and (around.latitude, around.longitude) not in points:
        marks.append(around)
    if not marks and not areas:
        return None
    gazetteer = current_gazetteer(tx)
    # A close-up of one mark on blank ground shows nobody where it is.
    if around and not gazetteer and not areas and len(marks) == 1:
        return None
    background = gazetteer.points if gazetteer else ()
    return draw_map(
        marks,
        areas,
        background,
        description,
        around=around,
        radius_feet=radius_feet,
        legend=legend,
        frame=frame,
    )
