"""Words that belong to the name of a street, a firm or a person, whatever else they can mean."""

from itertools import islice, takewhile

from workflows.triage.lexicon import Role
from workflows.triage.phrases import NOTHING, Phrase

_GRAMMAR = (Role.PLACE, Role.SOURCE, Role.DETERMINER, Role.JOINER, Role.OF, Role.AUXILIARY)
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "capt", "captain", "chief", "officer", "lt", "sgt"})
_SPEECH = frozenset({"reported", "reports", "called", "says", "said", "states", "stated"})
#: The hazards that firms are named for.
_TRADES = frozenset({"oil", "fuel", "gas", "propane", "petroleum", "septic", "sewer", "paint"})


def names_in(phrases: list[Phrase]) -> set[Phrase]:
    names: set[Phrase] = set()
    for phrase in phrases:
        if phrase.has(Role.STREET):
            names.update(_street_name(phrase))
        if phrase.material and _is_proper_name(phrase):
            names.add(phrase)
    return names


def _street_name(suffix: Phrase) -> list[Phrase]:
    """The words before "St" or "Lane"."""
    words = takewhile(lambda p: not p.has(Role.NUMBER, Role.RELEASE, *_GRAMMAR), suffix.behind())
    run = list(islice(words, 3))
    opener = (run[-1] if run else suffix).before()
    is_corner = opener.key == "and" and opener.before().has(Role.STREET) and suffix.is_capitalised
    is_introduced = is_corner or opener.has(Role.PLACE, Role.NUMBER)
    names = []
    for phrase in run:
        is_titled = phrase.is_capitalised and suffix.is_capitalised
        if phrase.material and not phrase.misspelled and not phrase.is_harmless:
            # "Soaked in diesel main st" has the shape of an address.
            is_name = is_introduced and is_titled and opener.key != "in"
        elif phrase.material:
            is_name = is_introduced or (is_titled and phrase is run[0])
        elif phrase.has(Role.TRADE, Role.WRECK, Role.WARNING, Role.STORE, Role.TOPIC):
            is_name = is_introduced and is_titled
        else:
            is_name = is_introduced or phrase is run[0] or (is_titled and opener is NOTHING)
        if is_name:
            names.append(phrase)
    return names


def _is_proper_name(phrase: Phrase) -> bool:
    before, after = phrase.before(), phrase.after()
    if after.has(Role.FIRM) or after.key == "residence" or before.key in _TITLES:
        return True
    if phrase.is_harmless and after.typed.lower() in _SPEECH:
        return True
    if not phrase.is_capitalised or " " in phrase.key:
        return False
    follows_name = before.is_capitalised and (
        before.has(Role.UNRECOGNISED) or (before.has(Role.ORDINARY) and _is_inner(before))
    )
    if not phrase.is_harmless:
        # "Cape Ann Fuel" and "the Greese house", but not "Found Oil".
        is_surname = phrase.misspelled and after.has(Role.VENUE)
        return is_surname or (follows_name and (phrase.misspelled or phrase.key in _TRADES))
    # A brand of food is capitalised too, but sand and water have no brands.
    is_brand = phrase.family == "food" and not phrase.misspelled
    return (follows_name and after is NOTHING) or (_is_inner(phrase) and not is_brand)


def _is_inner(phrase: Phrase) -> bool:
    """It has a capital that the start of a sentence does not explain."""
    return phrase.previous is not None and phrase.previous.sentence == phrase.sentence
