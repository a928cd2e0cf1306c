"""How far to stay back from a release as it stands now, and who lives inside that circle."""

import re
from dataclasses import dataclass
from typing import Literal

from service.core.installation import Transaction
from service.core.journal import entries
from service.materials.reading import materials_named, reader
from service.places.addresses.gazetteer import KnownAddress, current_gazetteer
from service.places.locating import place_of
from service.places.models import Place, PlaceBasis
from service.releases.lookup import CORRECTED
from service.releases.models import Release
from service.releases.notes import standing_notes
from workflows.common.places import FEET_PER_METER
from workflows.releases.guidebook.book import book
from workflows.releases.guidebook.daylight import is_night
from workflows.releases.guidebook.distances import Conditions, Distances, distances_for
from workflows.releases.guidebook.identifying import Substance, identify, numbers_in
from workflows.triage import HazardClass
from workflows.triage.catalogue import Material

_AT_LEAST = r"(?:more than|over|at least|upwards of|m[aá]s de|mais de|al menos|pelo menos|>) ?"
#: The latest words are enough, and the page is asked for every few seconds.
_MOST_TELLINGS = 30


@dataclass(frozen=True)
class StayBack:
    edition: int
    #: The largest isolation first.
    materials: list[Distances]
    is_night: bool | None
    #: By street and number.
    addresses: list[KnownAddress]
    #: Why the list may be wrong, or is missing.
    place_doubt: Literal["", "no_addresses", "no_point", "vague"]
    #: ID numbers that were given before staff set the materials, and no longer count.
    former_numbers: list[int]

    @property
    def governing(self) -> Distances:
        return self.materials[0]

    @property
    def farthest(self) -> Distances | None:
        """The one for which people are moved from farthest away."""
        ranks = {
            at: each.protect.distance.rank for at, each in enumerate(self.materials) if each.protect
        }
        return self.materials[max(ranks, key=ranks.__getitem__)] if ranks else None

    @property
    def is_unidentified(self) -> bool:
        return not self.governing.substance.guides

    @property
    def guessed(self) -> set[str]:
        return {each.substance.name for each in self.materials if each.substance.is_guessed}

    @property
    def radius_meters(self) -> float:
        return _radius(self.governing)

    @property
    def radius_feet(self) -> float:
        """For drawing. A reader is given `radius_words`."""
        return self.radius_meters * FEET_PER_METER

    @property
    def radius_words(self) -> str:
        return str(self.governing.isolate.distance)


def stay_back_of(tx: Transaction, release: Release) -> StayBack | None:
    if release.no_release_at or release.disposed_at or not release.urgent_since:
        return None
    place = place_of(tx, release.id)
    tellings, substances, former_numbers = _substances(tx, release)
    is_measured = not any(_is_only_a_floor(text, release) for text in tellings)
    now = Conditions(
        gallons=release.gallons if is_measured else None,
        pounds=release.pounds if is_measured else None,
        is_night=_is_night(tx, place),
        reached_water=release.reached_water,
    )
    materials = sorted(
        (distances_for(each, now) for each in substances),
        key=lambda each: (each.isolate.distance.rank, bool(each.substance.guides)),
        reverse=True,
    )
    addresses, doubt = _inside(tx, place, _radius(materials[0]))
    return StayBack(book().edition, materials, now.is_night, addresses, doubt, former_numbers)


def numbers_told(release: Release, *later: str) -> list[int]:
    """The ID numbers in what responders have been sent, and in any later words. It needs no SQL."""
    told = (release.description, release.amount, *(each.text for each in release.additions))
    return numbers_in([*told, *later], is_english=release.language == "en")


def placarded(tx: Transaction, release: Release) -> list[Substance]:
    """Those that are known only by an ID number, of which responders have been told."""
    substances = _substances(tx, release)[1] if numbers_told(release) else []
    return [each for each in substances if each.number and not each.name]


def _radius(governing: Distances) -> float:
    """The two units differ a little, and the circle holds all that either does."""
    distance = governing.isolate.distance
    feet = distance.us.removesuffix(" ft")
    return max(distance.meters, int(feet) / FEET_PER_METER if feet.isdecimal() else 0)


def _substances(tx: Transaction, release: Release) -> tuple[list[str], list[Substance], list[int]]:
    """All that was said, what it identifies, and the ID numbers that staff have overruled."""
    journal = entries.read(tx, release.id, "amended", CORRECTED)
    by_staff = [line for line in journal if "materials" in line.details.get("changes", ())][-1:]
    later = sorted((*journal, *standing_notes(tx, release.id)), key=lambda line: line.position)
    said = [
        (
            max((x.position for x in journal if name in x.details.get("changes", ())), default=0),
            text,
        )
        for name, text in (("description", release.description), ("amount", release.amount))
    ]
    said += [(x.position, x.details["text"]) for x in later if x.details.get("text")][
        -_MOST_TELLINGS:
    ]
    tellings = [text for _, text in said] + [row.description for row in release.confirmations[-1:]]
    since = by_staff[0].position if by_staff else 0
    is_english = release.language == "en"
    numbers = numbers_in([text for at, text in said if at >= since], is_english=is_english)
    materials = [
        next(iter(materials_named(tx, [name])), Material(name, HazardClass.UNKNOWN, "suspect", ()))
        for name in release.materials
    ]
    substances = identify(
        materials,
        tellings,
        lambda text: reader(tx).triage(text, is_report=True),
        vouched_for=by_staff[0].details["changes"]["materials"]["now"] if by_staff else (),
        numbers=numbers,
    )
    current = {*numbers, *(each.number for each in substances)}
    former = [n for n in numbers_in(tellings, is_english=is_english) if n not in current]
    return tellings, substances, former if by_staff else []


def _is_only_a_floor(text: str, release: Release) -> bool:
    """ "More than 50 gallons" may be a large spill."""
    figure = f"{release.gallons or release.pounds or 0:g}"
    return bool(
        re.search(
            rf"(?<!\w)(?:{_AT_LEAST}{figure} ?(?:gal|lb|pound|libra)|{figure} ?\+)", text, re.I
        )
    )


def _is_night(tx: Transaction, place: Place | None) -> bool | None:
    gazetteer = current_gazetteer(tx)
    for each in (tx.town, gazetteer.points[0] if gazetteer else None, place):
        latitude, longitude = getattr(each, "latitude", None), getattr(each, "longitude", None)
        if latitude is not None and longitude is not None:
            return is_night(tx.now, latitude, longitude)
    return None


def _inside(
    tx: Transaction, place: Place | None, meters: float
) -> tuple[list[KnownAddress], Literal["", "no_addresses", "no_point", "vague"]]:
    if not (gazetteer := current_gazetteer(tx)):
        return [], "no_addresses"
    if not place or place.latitude is None or place.longitude is None:
        return [], "no_point"
    center = gazetteer.at(place.latitude, place.longitude)
    found = {each.address: each for each in gazetteer.points if abs(each.at - center) <= meters}
    if place.is_at_pin:
        is_vague = place.is_at_vague_pin or (place.pin_accuracy_meters or 0) > meters
    else:
        is_vague = place.basis is not PlaceBasis.ADDRESS
    return sorted(found.values(), key=_along_the_street), "vague" if is_vague or place.doubt else ""


def _along_the_street(each: KnownAddress) -> tuple[str, int, str]:
    digits = re.match(r"\d+", each.number)
    return each.street, int(digits[0]) if digits else 0, each.number
