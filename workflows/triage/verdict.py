"""The class of a text."""

from workflows.triage.catalogue import catalogue
from workflows.triage.reading import Evidence, HazardClass, Reading
from workflows.triage.tokens import tokenize

_NAMES = {f" {a} ": m for m in catalogue() for a in (m.name, *m.aliases) if a != "water"}
_GREETINGS = {"hi", "hello", "hey", "thanks", "ok", "wrong", "number"}


def triage(text: str) -> Reading:
    words = [token.word for token in tokenize(text)]
    line = f" {' '.join(words)} "
    found = {m: alias.strip() for alias, m in _NAMES.items() if alias in line}
    empty = HazardClass.NONE if _GREETINGS.issuperset(words) else HazardClass.UNKNOWN
    return Reading(
        next((m.hazard_class for m in found), empty),
        tuple(m.name for m in found if m.family != "vague"),
        evidence=tuple(Evidence(alias, m.name) for m, alias in found.items()),
    )
