"""Each process's copy of the network, and the answers that are kept ready for alerts."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import sqlalchemy as sa

from service import limits
from service.core.installation import Installation, Transaction
from service.places.addresses.gazetteer import stored_addresses
from service.places.drains.answers import Finding, LatLon, Spot, spot_of, spot_of_address
from service.places.drains.network import Network
from service.places.models import AddressEdition, Place
from service.places.shapes.models import ImportStage, LayerFeature, LayerKind, Source
from service.toolkit.limited_process import LimitedProcess

log = logging.getLogger(__name__)

WATCH_SECONDS = 2
_RETRY_SECONDS = 60
#: With more features and addresses than this, a thread's work would slow the others' noticeably.
_MOST_IN_PROCESS = 600
_RECENT_PLACES, _MOST_PINS = 20, 1_000
_BUILDER = LimitedProcess(
    lambda: (limits.MAP_MEMORY_BYTES, limits.MAP_SECONDS, 2 * limits.MAP_SECONDS)
)


#: What a network is built from: the drain layers' rows, and the digest of the addresses.
Edition = tuple[Sequence[sa.Row[Any]], str | None]


@dataclass(eq=False)
class Ready:
    edition: Edition
    network: Network
    #: The node of the outfall that each address point surely drains to.
    addresses: dict[LatLon, int]
    #: The same for other spots, or None where it is unsure.
    pins: dict[Spot, int | None] = field(default_factory=dict)

    def work_out(self, spot: Spot) -> None:
        if spot not in self.pins:
            if len(self.pins) >= _MOST_PINS:
                self.pins = {}
            self.pins[spot] = _sure_end(self.network, spot)

    def recall(self, spot: Spot) -> int | None:
        point = spot.latitude, spot.longitude
        if spot == spot_of_address(*point) and point in self.addresses:
            return self.addresses[point]
        return self.pins.get(spot)


_ready: WeakKeyDictionary[Installation, Ready] = WeakKeyDictionary()
_watched: WeakSet[Installation] = WeakSet()
_building = threading.Lock()


def if_ready(installation: Installation) -> Ready | None:
    """Never waits. None while there is no network, or a new one is being built."""
    return _ready.get(installation)


def current_network(tx: Transaction) -> Network | None:
    """Waits for it to be built, so never call it under the writer's lock."""
    ready = tx.once(_up_to_date)
    return ready.network if ready else None


def network_at_hand(tx: Transaction) -> Network | Finding:
    """For a responder's page, which waits for no build if one is left to the background."""
    if tx.installation not in _watched:
        return current_network(tx) or Finding.NOT_MAPPED
    layers, _ = tx.once(_edition)
    # New addresses change nothing of the network.
    if (ready := if_ready(tx.installation)) and ready.edition[0] == layers:
        return ready.network
    return Finding.NOT_READY if layers else Finding.NOT_MAPPED


def refresh(installation: Installation) -> None:
    """Catch up with an import, and with pins that were reported to another process."""
    with installation.reading() as tx:
        if ready := _up_to_date(tx):
            recent = sa.select(Place).order_by(Place.record_id.desc()).limit(_RECENT_PLACES)
            for spot in filter(None, map(spot_of, tx.session.scalars(recent))):
                ready.work_out(spot)


@contextmanager
def watching(installation: Installation) -> Iterator[None]:
    """Keeps `refresh` running in the background. Stopping does not wait for a build."""
    stopping = threading.Event()

    def watch() -> None:
        pause = 0
        while not stopping.wait(pause):
            try:
                before = if_ready(installation)
                refresh(installation)
                if if_ready(installation) not in (None, before):
                    log.info("The drain network is ready.")
                pause = WATCH_SECONDS
            except Exception:
                log.exception("The drain network could not be read. Alerts go out without it.")
                pause = _RETRY_SECONDS

    _watched.add(installation)
    threading.Thread(target=watch, name="drains", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        _watched.discard(installation)


def _edition(tx: Transaction) -> Edition:
    live = sa.select(Source.__table__).filter_by(kind=LayerKind.DRAIN, stage=ImportStage.LIVE)
    layers = tx.session.execute(live.order_by(Source.id)).all()
    return layers, tx.session.scalar(sa.select(AddressEdition.digest)) if layers else None


def _up_to_date(tx: Transaction) -> Ready | None:
    installation, edition = tx.installation, _edition(tx)
    if not edition[0]:
        _ready.pop(installation, None)
        return None
    if (ready := _ready.get(installation)) and ready.edition == edition:
        return ready
    with _building:
        if (ready := _ready.get(installation)) and ready.edition == edition:
            return ready
        if ready and ready.edition[0] != edition[0]:
            _ready.pop(installation, None)
        names = {source.id: source.name for source in edition[0]}
        columns = LayerFeature.__table__.c["source_id", "name", "drain", "wkb"]
        rows = tx.session.execute(sa.select(*columns).where(LayerFeature.source_id.in_(names)))
        stored = [(names[source], name, facts, wkb) for source, name, facts, wkb in rows]
        if not stored:
            return None
        points = sorted({row[2:] for row in stored_addresses(tx)})
        if len(stored) + len(points) <= _MOST_IN_PROCESS:
            built = _build(stored, points)
        else:
            try:
                built = _BUILDER.run(_build, stored, points)
            finally:
                _BUILDER.close()
        ready = _ready[installation] = Ready(edition, *built)
        return ready


def _build(
    stored: Sequence[tuple[str, str, str, bytes]], addresses: Sequence[LatLon]
) -> tuple[Network, dict[LatLon, int]]:
    from service.places.drains.building import build_network

    network = build_network(stored)
    ends = ((point, _sure_end(network, spot_of_address(*point))) for point in addresses)
    return network, {point: end for point, end in ends if end is not None}


def _sure_end(network: Network, spot: Spot) -> int | None:
    start = network.start(spot)
    return start.outfalls[0] if start.is_sure else None
