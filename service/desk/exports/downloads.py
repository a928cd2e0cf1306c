"""Sending a table as CSV, XLSX or GeoJSON, without keeping a report waiting."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from flask import Response
from werkzeug.exceptions import ServiceUnavailable

from service import limits
from service.core.installation import Installation, Transaction
from service.desk.exports import geojson
from service.toolkit.spreadsheets.formats import FORMATS
from service.toolkit.spreadsheets.writing import Listing, Value

Key = TypeVar("Key")

YES_OR_NO = {True: "yes", False: "no", None: ""}
BATCH = 200
LONG_DOWNLOADS = threading.BoundedSemaphore(limits.LONG_DOWNLOADS)
_PIECES_OF_A_SHORT_ONE = 3


def download(installation: Installation, listing: Listing, format: str, name: str) -> Response:
    if format == "geojson":
        pieces, content_type = geojson.geojson_pieces(installation, listing), geojson.CONTENT_TYPE
    else:
        write, content_type = FORMATS[format]
        pieces = write(listing, installation.town.zone)
    # Made before the answer begins, so that an early fault gets an error page and not half a file.
    first = list(islice(pieces, _PIECES_OF_A_SHORT_ONE + 1))
    if len(first) <= _PIECES_OF_A_SHORT_ONE:
        response = Response(b"".join(first), content_type=content_type)
    elif LONG_DOWNLOADS.acquire(blocking=False):
        response = Response(chain(first, pieces), content_type=content_type)
        response.call_on_close(LONG_DOWNLOADS.release)
    else:
        raise ServiceUnavailable(installation.renderer.phrase("exports", "busy"), retry_after=30)
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}.{format}")
    return response


def in_batches(
    installation: Installation,
    keys: Sequence[Key],
    load: Callable[[Transaction, Sequence[Key]], Iterable[Sequence[Value]]],
) -> Iterator[Sequence[Value]]:
    """No transaction is open while a slow reader is waited for."""
    for start in range(0, len(keys), BATCH):
        with installation.reading() as tx:
            rows = list(load(tx, keys[start : start + BATCH]))
        for row in rows:
            # Lets other threads run, or a report would wait 5 ms for Python after each query.
            time.sleep(0)
            yield row
