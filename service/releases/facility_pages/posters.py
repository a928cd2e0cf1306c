"""The sheet that hangs where a spill would happen."""

from service.core.errors import Refusal
from service.core.installation import Installation
from service.drawings.codes import qr_code
from service.releases.facility_pages.lookup import facility_or_404
from service.releases.pdfs import ReleasePaper


def poster(installation: Installation, facility_id: int) -> ReleasePaper:
    with installation.reading() as tx:
        facility = facility_or_404(tx, facility_id)
    if facility.retired_at:
        raise Refusal("facility_pages.no_poster", name=facility.name)
    link = installation.url(f"/at/{facility.poster_code}")
    context = {
        "facility": facility,
        "link": link,
        "code": qr_code(link, installation.renderer.phrase("poster", "code", link=link)),
        "number": installation.settings.twilio_from_number,
    }
    return ReleasePaper("poster", f"poster-{facility.id}.pdf", context)
