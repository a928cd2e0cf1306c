"""What someone on the way to a spill needs to know. It is never worked out by a writer."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from service.core.glossary import say
from service.core.installation import Transaction
from service.drawings.shapes import Drawing
from service.places.drains import tracing
from service.places.drains.answers import Downstream, Finding, Spot, Upstream, spot_of
from service.places.locating import place_of
from service.places.models import Place
from service.releases.agency_calls import gravest_materials_first
from service.releases.models import Release
from service.releases.responders import scene_maps, sighted, surroundings
from service.releases.responders.surroundings import Placed, Sources
from service.releases.stay_back import StayBack, stay_back_of
from service.town.facilities.models import Facility
from workflows.common.places import Doubt, map_url
from workflows.releases.sightings import is_sighting
from workflows.town.profile import Via

log = logging.getLogger(__name__)


@dataclass
class Scene:
    """Each part is worked out when it is first shown, so a list pays only for what it prints."""

    tx: Transaction
    release: Release

    @cached_property
    def place(self) -> Place | None:
        return place_of(self.tx, self.release.id)

    @cached_property
    def spot(self) -> Spot | None:
        return spot_of(self.place)

    @cached_property
    def materials(self) -> list[str]:
        return gravest_materials_first(self.tx, self.release)

    @property
    def what(self) -> list[str]:
        """The materials for a heading: any placard first, and each guess marked."""
        if not (known := self.stay_back):
            return self.materials
        placards = [each.substance.label for each in known.materials if not each.substance.name]
        named = [
            say("scene_news.guessed", name=name) if name in known.guessed else name
            for name in self.materials
        ]
        return [*filter(None, placards), *named]

    @property
    def amount_read_from(self) -> str:
        """Words such as "a drum", where the figure is ours and not the reporter's."""
        meaning = f"the amount: {self.release.gallons or 0:g} gal"
        said = (each["words"] for each in self.release.evidence if each["meaning"] == meaning)
        return next((words for words in said if not re.search(r"\d|gal", words, re.I)), "")

    @cached_property
    def directions_url(self) -> str:
        """Blank if the report has no place."""
        town, spot, words = self.tx.town, self.spot or self._named_outfall, self.release.location
        if not (spot or words):
            return ""
        name = "" if self.place and self.place.doubt is Doubt.OUTSIDE_TOWN else town.name
        point = (spot.latitude, spot.longitude) if spot else (None, None)
        return map_url(town.directions_url, name, town.state, words, *point)

    @cached_property
    def stay_back(self) -> StayBack | None:
        return stay_back_of(self.tx, self.release)

    @cached_property
    def downstream(self) -> Downstream:
        with self._surviving_faults():
            return tracing.downstream(self.tx, self.spot)
        return Downstream(Finding.NO_WAY_OUT, (say("scene_map.unreadable"),))

    @cached_property
    def is_sighting(self) -> bool:
        words = f"{self.release.description} {self.release.location}"
        return is_sighting(words) or bool(self._named_outfall)

    @cached_property
    def _named_outfall(self) -> Spot | None:
        """It may stand for a point. Whoever knows how much tells of the source, though."""
        if self.spot or self.release.gallons or self.release.pounds:
            return None
        with self._surviving_faults():
            return sighted.named_outfall(self.tx, self.release)
        return None

    @cached_property
    def upstream(self) -> Upstream | None:
        """None unless it may be something that came out of a drain."""
        if not (self.is_sighting or self.release.reached_water):
            return None
        with self._surviving_faults():
            spot = self.spot or self._named_outfall
            if spot or not self.is_sighting:
                found = tracing.upstream(self.tx, spot)
            else:
                found = sighted.along_street(self.tx, self.place)
            # Any report of water this near an outfall may be of something that came out of it.
            is_beside = any(each.feet <= tracing.AT_OUTFALL_FEET for each in found.catchments)
            return found if self.is_sighting or (self.spot and is_beside) else None
        return None

    @property
    def looks_upstream(self) -> bool:
        """Whether the first question is where it came from, and not where it is going."""
        if not (self.is_sighting and self.upstream):
            return False
        # Whoever spilled it, or knows how much, tells of its source. The API only presumes who did.
        is_own = self.release.reporter_responsible and self.release.via is not Via.API
        is_source = is_own or self.release.gallons or self.release.pounds
        return not self.downstream.outfall or bool(self.upstream.catchments and not is_source)

    @cached_property
    def sources(self) -> list[Sources]:
        return [
            surroundings.sources_of(self.tx, self.release, each, self._register)
            for each in (self.upstream.catchments if self.upstream else ())
        ]

    @property
    def unplaced_facilities(self) -> int:
        return sum(not spot for _, spot in self._register)

    @cached_property
    def nearby(self) -> list[Placed[Release]]:
        return surroundings.reports_near(self.tx, self.release, self.spot) if self.spot else []

    @cached_property
    def drawing(self) -> Drawing | None:
        with self._surviving_faults():
            return self._maps.whole() if self._maps else None
        return None

    @cached_property
    def close_up(self) -> Drawing | None:
        """Only if `drawing` covers too much ground to show the basins."""
        with self._surviving_faults():
            return self._maps.close_up() if self._maps else None
        return None

    @cached_property
    def _maps(self) -> scene_maps.SceneMaps | None:
        sources = self.sources if self.looks_upstream else []
        if not (self.spot or sources):
            return None
        downstream = None if self.looks_upstream else self.downstream
        return scene_maps.SceneMaps(
            self.tx, self.release, self.spot, self.stay_back, downstream, sources, self.nearby
        )

    @cached_property
    def _register(self) -> list[tuple[Facility, Spot | None]]:
        return surroundings.placed_register(self.tx)

    @contextmanager
    def _surviving_faults(self) -> Iterator[None]:
        """A fault in a map must not cost a responder the page, and the button on it."""
        try:
            yield
        except Exception:
            log.exception("%s: part of its map could not be worked out.", self.release.reference)


def scene_of(tx: Transaction, release: Release) -> Scene:
    """Render it before the reading transaction ends."""
    return Scene(tx, release)
