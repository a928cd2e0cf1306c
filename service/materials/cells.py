"""The class and the figures of a material, as people and spreadsheets write them."""

import re

from service.core.errors import Refusal
from service.toolkit.spreadsheets.import_plans import quoted
from service.toolkit.spreadsheets.reading import folded
from workflows.triage.reading import HazardClass

_CLASSES = {
    **dict.fromkeys(("hazardous", "hazard", "hazmat", "yes", "y", "true"), HazardClass.HAZARDOUS),
    **dict.fromkeys(
        ("nonhazardous", "nothazardous", "harmless", "no", "n", "false"), HazardClass.NONHAZARDOUS
    ),
    "unknown": HazardClass.UNKNOWN,
}
_TRANSPORT_CLASS = re.compile(r"(class )?[1-9]([.,]\d[a-s]?)?", re.IGNORECASE)
_UN_NUMBER = re.compile(r"(?:UN|NA)?[ -]?(\d{1,4}|\d[, ]\d{3})(?:[.,]00?)?", re.IGNORECASE)
_GUIDE = re.compile(r"(?:guide )?(\d{3})(?: ?P|[.,]00?)?", re.IGNORECASE)
_GUIDES = range(111, 176)
# Appendix A prints the kilograms in brackets after the pounds.
_POUNDS = re.compile(r"( ?(lbs?\.?|pounds?))?( ?\([\d.,]+( ?kg)?\))?$", re.IGNORECASE)
_KILOGRAMS = re.compile(r" ?kg$", re.IGNORECASE)
_PER_GALLON = re.compile(r" ?(lbs?|pounds) ?(/|per) ?gal(lon)?$", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}([, '’]\d{3}){1,2}(\.\d{1,6})?")
_DECIMAL = re.compile(r"\d{1,9}([.,]\d{1,17})?([eE][-+]?0?\d)?|\.\d{1,17}")
_THOUSAND_OR_ONE = re.compile(r"[1-9]\d{0,2}\.\d{3}")
#: As Appendix A rounds it, so that 454 kg comes back as 1,000 lb.
_KILOGRAMS_PER_POUND = 0.454
#: From liquefied methane to mercury. A specific gravity or kg/m³ nearly always falls outside.
_LIGHTEST, _HEAVIEST = 3, 120


def is_blank(typed: str) -> bool:
    return typed.strip(" -–—").lower() in ("", "n/a", "na", "none", "null")


def hazard_class(typed: str) -> HazardClass | None:
    """A transport class says no more than being listed does: hay is in class 4.1."""
    if is_blank(typed) or _TRANSPORT_CLASS.fullmatch(typed):
        return None
    if folded(typed) not in _CLASSES:
        raise Refusal("materials.bad_class", typed=quoted(typed))
    return _CLASSES[folded(typed)]


def un_number(typed: str) -> int | None:
    """The Guidebook's lists write 0 for a material that has none."""
    if is_blank(typed):
        return None
    if not (match := _UN_NUMBER.fullmatch(typed)):
        raise Refusal("materials.bad_un_number", typed=quoted(typed))
    return int(re.sub(r"\D", "", match[1])) or None


def guide(typed: str) -> int | None:
    if is_blank(typed):
        return None
    match = _GUIDE.fullmatch(typed)
    if not match or int(match[1]) not in _GUIDES:
        raise Refusal(
            "materials.bad_guide", typed=quoted(typed), first=_GUIDES[0], last=_GUIDES[-1]
        )
    return int(match[1])


def reportable_pounds(pounds: str, kilograms: str) -> float | None:
    if not is_blank(pounds):
        return _quantity(pounds, _POUNDS, "pounds")
    if not is_blank(kilograms):
        return round(_quantity(kilograms, _KILOGRAMS, "kilograms") / _KILOGRAMS_PER_POUND, 6)
    return None


def density(typed: str) -> float | None:
    if is_blank(typed):
        return None
    value = _number(_PER_GALLON.sub("", typed))
    if not value or not _LIGHTEST <= value <= _HEAVIEST:
        raise Refusal("materials.density", typed=quoted(typed), low=_LIGHTEST, high=_HEAVIEST)
    return value


def _quantity(typed: str, suffix: re.Pattern[str], unit: str) -> float:
    digits = suffix.sub("", typed, count=1)
    if _THOUSAND_OR_ONE.fullmatch(digits):
        raise Refusal("materials.thousand_or_one", typed=quoted(typed), digits=digits)
    if not (value := _number(digits)):
        raise Refusal("materials.bad_quantity", typed=quoted(typed), unit=unit)
    return value


def _number(digits: str) -> float | None:
    if _GROUPED.fullmatch(digits):
        return float(re.sub(r"[^\d.]", "", digits))
    return float(digits.replace(",", ".")) if _DECIMAL.fullmatch(digits) else None
