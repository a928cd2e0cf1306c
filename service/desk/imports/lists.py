"""The imports page: each kind of list, what is loaded of it, and where to load it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa
from flask import render_template, request

from service.core.glossary import say
from service.core.installation import Transaction
from service.desk.imports import map_lists, own_lists
from service.desk.imports.importers import IMPORTERS
from service.places.shapes.models import LayerKind
from service.releases.history import lookup as history
from service.toolkit.web import current_installation
from service.town.contacts.models import Contact
from service.town.facilities.models import Facility


@dataclass(frozen=True)
class Kind:
    #: One line, or the empty text if nothing is loaded.
    summary: Callable[[Transaction], str]
    #: For the kind's own part of the page.
    loaded: Callable[[Transaction], Any] = lambda _: None


def _counted(
    rows: sa.Select[*tuple[Any, ...]], one: str, many: str
) -> Callable[[Transaction], str]:
    def summary(tx: Transaction) -> str:
        count = tx.session.scalar(sa.select(sa.func.count()).select_from(rows.subquery()))
        return say("imports.loaded", count=count, one=one, many=many) if count else ""

    return summary


_CONTACTS = sa.select(Contact.id).filter_by(retired_at=None)
_FACILITIES = sa.select(Facility.id).filter_by(retired_at=None, merged_into_id=None)

#: These are loaded on the page of maps, which asks what kind of layer it is unless it is told.
MAPS = {"parcels": LayerKind.PARCELS, "drains": LayerKind.DRAIN, "layers": None}
#: In the order in which a town had best load them.
KINDS = {
    "contacts": Kind(_counted(_CONTACTS, "contact", "contacts")),
    "addresses": Kind(
        _counted(own_lists.LOADED_ADDRESSES, "address", "addresses"),
        own_lists.loaded_addresses,
    ),
    "facilities": Kind(_counted(_FACILITIES, "facility", "facilities")),
    "releases": Kind(history.summary, history.loaded),
    **{kind: Kind(partial(map_lists.summary, kind=kind)) for kind in MAPS},
    "materials": Kind(
        _counted(own_lists.TOWN_MATERIALS, "material", "materials"), own_lists.loaded_materials
    ),
}


def page(kind: str | None, causes: Sequence[str] = ()) -> str:
    """Without a kind of table, the overview. `causes` say why a file was refused."""
    with current_installation().reading() as tx:
        if kind not in IMPORTERS:
            summaries = {name: each.summary(tx) for name, each in KINDS.items()}
            return render_template("pages/imports/index.html", summaries=summaries, causes=causes)
        return render_template(
            "pages/imports/kind.html",
            kind=kind,
            importer=IMPORTERS[kind],
            summary=KINDS[kind].summary(tx),
            loaded=KINDS[kind].loaded(tx),
            replace=request.form.get("replace") == "yes",
            causes=causes,
        )
