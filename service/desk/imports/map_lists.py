"""The maps that are loaded."""

from collections.abc import Sequence

from service.core.glossary import say
from service.core.installation import Transaction
from service.places.shapes.models import LayerKind, Source, live_of

_KINDS = {
    "parcels": (LayerKind.PARCELS,),
    "layers": (LayerKind.RESOURCE, LayerKind.TOWN),
    "drains": (LayerKind.DRAIN,),
}


def loaded(tx: Transaction, *kinds: LayerKind) -> Sequence[Source]:
    query = live_of(*kinds)
    return tx.session.scalars(query.order_by(Source.name)).all()


def summary(tx: Transaction, kind: str) -> str:
    """Of "parcels", "layers" or "drains". Empty if none is loaded."""
    return "; ".join(say("map_uploads.source", source=each) for each in loaded(tx, *_KINDS[kind]))
