"""Which state and federal offices may also have to be called about a release.

The thresholds are data in the town profile. Whatever is not known counts towards a call.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from workflows.town.profile import Agency
from workflows.triage.catalogue import Material
from workflows.triage.reading import HazardClass

Certainty = Literal["likely", "to_be_safe"]
Reason = Literal[
    "oil_amount",
    "sheen",
    "reportable_quantity",
    "no_state_figure",
    "over_federal_quantity",
    "unknown_amount",
    "unknown_material",
    "sewer_overflow",
    "public_advisory",
    "earlier_facts",
    "unadvised",
]
_Ground = tuple[Certainty, Reason]

#: No reportable quantity in 40 CFR 302.4 is smaller.
_LEAST_REPORTABLE_POUNDS = 1
#: No amount is small enough to say of these that the call may not be required.
_WITHOUT_A_FIGURE = ("no_state_figure", "over_federal_quantity")


@dataclass(frozen=True)
class Advice:
    #: Its key in the town profile.
    agency: str
    certainty: Certainty
    reason: Reason
    material: str | None = None
    #: It was likely on earlier facts, and nothing since has shown that it is not.
    was_likely: bool = False

    @property
    def is_watched(self) -> bool:
        """Whether the Town follows it up. Most calls that are only to be safe are left alone."""
        is_large = self.reason == "over_federal_quantity"
        return self.certainty == "likely" or self.was_likely or is_large


@dataclass(frozen=True)
class _Release:
    gallons: float | None
    pounds: float | None
    reached_water: bool | None

    @property
    def is_measured(self) -> bool:
        return self.gallons is not None or self.pounds is not None

    def gallons_of(self, material: Material) -> float | None:
        if self.gallons is None and self.pounds is not None and material.pounds_per_gallon:
            return self.pounds / material.pounds_per_gallon
        return self.gallons

    def pounds_of(self, material: Material) -> float | None:
        if self.pounds is None and self.gallons is not None and material.pounds_per_gallon:
            return self.gallons * material.pounds_per_gallon
        return self.pounds


def advise(
    materials: Sequence[Material],
    *,
    is_urgent: bool,
    gallons: float | None,
    pounds: float | None,
    reached_water: bool | None,
    agencies: Mapping[str, Agency],
) -> list[Advice]:
    """The strongest reason to call each agency that has one, in the profile's order.

    Nobody knows the shares of a mixture, so the whole amount counts for each material.
    """
    if not is_urgent:
        return []
    release = _Release(gallons, pounds, reached_water)
    hazards = [each for each in materials if each.hazard_class is not HazardClass.NONHAZARDOUS]
    found = (list(_advice_for(key, agency, hazards, release)) for key, agency in agencies.items())
    return [max(each, key=_strength) for each in found if each]


def _strength(advice: Advice) -> tuple[bool, ...]:
    return advice.certainty == "likely", advice.is_watched, advice.reason in _WITHOUT_A_FIGURE


def with_earlier(advised: list[Advice], earlier: Mapping[str, Certainty]) -> list[Advice]:
    """Advice is never withdrawn in silence. It stays, marked as resting on earlier facts."""
    present = {advice.agency: advice for advice in advised}
    for agency, certainty in earlier.items():
        now = present.get(agency)
        if now and now.reason in _WITHOUT_A_FIGURE:
            present[agency] = replace(now, was_likely=certainty == "likely")
        elif not now or (certainty, now.certainty) == ("likely", "to_be_safe"):
            present[agency] = Advice(agency, certainty, "earlier_facts")
    return list(present.values())


def _advice_for(
    key: str, agency: Agency, hazards: list[Material], release: _Release
) -> Iterator[Advice]:
    named = [each for each in hazards if each.hazard_class is HazardClass.HAZARDOUS]
    for material in named:
        for certainty, reason in _grounds(agency, material, release):
            yield Advice(key, certainty, reason, material.name)
    if agency.takes_spills and (not named or named != hazards):
        yield Advice(key, "to_be_safe", "unknown_material")


def _grounds(agency: Agency, material: Material, release: _Release) -> Iterator[_Ground]:
    if material.oil:
        yield from _oil(agency, material, release)
    if material.is_sewage and release.reached_water is not False:
        if agency.sewer_overflow:
            yield "likely" if release.reached_water else "to_be_safe", "sewer_overflow"
        if agency.public_advisory:
            yield "to_be_safe", "public_advisory"
    if agency.reportable_quantity:
        by_quantity = _federal_quantity if agency.federal else _state_quantity
        yield from by_quantity(material, release)


def _oil(agency: Agency, material: Material, release: _Release) -> Iterator[_Ground]:
    if agency.sheen and release.reached_water:
        # "Reached water" may mean only a drain, so it takes a sheen that was seen to be sure.
        yield "likely" if material.is_sheen else "to_be_safe", "sheen"
    limit = agency.oil_gallons
    if material.oil == "vegetable" and agency.vegetable_oil_gallons is not None:
        limit = agency.vegetable_oil_gallons
    if limit is not None:
        yield from _against(limit, release.gallons_of(material), "oil_amount", release)
    if agency.sheen and release.reached_water is None:
        yield "to_be_safe", "sheen"


def _state_quantity(material: Material, release: _Release) -> Iterator[_Ground]:
    """The state's figures are its own, so a federal one can add a call and never spare one."""
    pounds, federal = release.pounds_of(material), material.reportable_pounds
    if material.state_pounds:
        yield from _against(material.state_pounds, pounds, "reportable_quantity", release)
    # The state's figure for a plain oil is the agency's, in gallons.
    elif federal or not material.oil:
        yield "to_be_safe", "no_state_figure"
    if federal and pounds is not None and round(pounds, 6) >= federal:
        yield "to_be_safe", "over_federal_quantity"


def _federal_quantity(material: Material, release: _Release) -> Iterator[_Ground]:
    if (material.oil or material.is_sewage) and not material.reportable_pounds:
        return
    pounds = release.pounds_of(material)
    limit = material.reportable_pounds or _LEAST_REPORTABLE_POUNDS
    for certainty, reason in _against(limit, pounds, "reportable_quantity", release):
        # With no figure in the catalogue it may still hold a listed substance.
        yield certainty if material.reportable_pounds else "to_be_safe", reason


def _against(
    limit: float, amount: float | None, reason: Reason, release: _Release
) -> Iterator[_Ground]:
    if amount is None:
        yield "to_be_safe", reason if release.is_measured else "unknown_amount"
    elif round(amount, 6) >= limit:
        yield "likely", reason
