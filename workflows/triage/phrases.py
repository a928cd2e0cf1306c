"""A text as a chain of phrases, each looked up in the lexicon."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

from workflows.triage.catalogue import Material
from workflows.triage.lexicon import LexiconEntry, Role, lexicon, openings
from workflows.triage.reading import HazardClass
from workflows.triage.spelling import base_form, correction
from workflows.triage.tokens import Token

#: No rule looks further than this many phrases, which keeps the work linear in a text's length.
REACH = 10
_PORTUGUESE = frozenset(
    {"nao", "na", "uma", "rua", "caiu", "foi", "pra", "tem", "vazando", "vazou", "derramou"}
    | {"bueiro", "ralo", "oleo", "chao", "riacho", "porto", "esgoto", "caminhao", "vazamento"}
    | {"da", "em", "com", "um", "ao", "perto", "muito", "ja", "peixe", "areia", "leite", "jogar"}
    | {"cair", "vazar", "despejar", "dreno", "corrego", "cais", "quintal", "cheiro"}
)
_SPANISH = frozenset({"el", "la", "los", "las", "en", "un", "una", "de", "que", "por", "mucho"})
_ENGLISH = frozenset({"the", "is", "it", "and", "of", "just"})
_SMALL = frozenset({"is", "on", "in", "of", "and", "at", "to", "with", "has", "from"})
_ROUTINE = frozenset({"litter", "household goods", "yard waste", "ice", "clean water"})
_PARTICLES = frozenset({"up", "to", "over", "down", "off"})
_NUMBER = LexiconEntry(frozenset({Role.NUMBER}))
_UNRECOGNISED = LexiconEntry(frozenset({Role.UNRECOGNISED}))


@dataclass(eq=False, slots=True)
class Phrase:
    #: As the reporter typed it.
    typed: str = ""
    #: As the lexicon has it.
    key: str = ""
    roles: frozenset[Role] = frozenset()
    material: Material | None = None
    misspelled: bool = False
    sentence: int = -1
    clause: int = -1
    start: int = 0
    #: It has a capital that could mark a name.
    is_capitalised: bool = False
    previous: "Phrase | None" = field(default=None, repr=False)
    following: "Phrase | None" = field(default=None, repr=False)

    def has(self, *roles: Role) -> bool:
        return not self.roles.isdisjoint(roles)

    def names(self, hazard_class: HazardClass) -> bool:
        return self.material is not None and self.material.hazard_class is hazard_class

    @property
    def end(self) -> int:
        return self.start + len(self.typed)

    @property
    def is_harmless(self) -> bool:
        return self.names(HazardClass.NONHAZARDOUS)

    @property
    def name(self) -> str:
        """Of its material, if it has one."""
        return self.material.name if self.material else ""

    @property
    def family(self) -> str:
        return self.material.family if self.material else ""

    @property
    def is_routine(self) -> bool:
        """A harmless thing that residents write about every day, with nothing released."""
        return self.name in _ROUTINE

    @property
    def is_water(self) -> bool:
        return Role.WATER in self.roles or self.key in ("water", "agua")

    @property
    def is_topic(self) -> bool:
        """It names other business. "By the stop sign" and "down the sidewalk" only say where."""
        if not self.has(Role.TOPIC, Role.BULK) or self.says_where:
            return False
        lead = self.before(Role.DETERMINER)
        return not (self.has(Role.GROUND) and lead.has(Role.PLACE, Role.JOINER))

    @property
    def says_where(self) -> bool:
        lead = self.before(Role.DETERMINER)
        return (lead.has(Role.PLACE) and lead.key not in _PARTICLES) or lead.key == "from"

    @property
    def goes_into_water(self) -> bool:
        """Its clause goes on, "into the brook" or "down the storm drain"."""
        for phrase in self.ahead():
            if phrase.key == "overboard":
                return True
            if phrase.has(Role.INTO):
                goal = phrase.after(Role.DETERMINER, Role.ORDINARY, Role.UNRECOGNISED)
                is_water = goal.is_water or goal.has(Role.DRAIN) or goal.key == "sewer"
                if is_water and not goal.after().has(Role.STREET):
                    return True
        return False

    def beside(self, behind: int = REACH, ahead: int = REACH) -> tuple["Phrase", ...]:
        """The other phrases of its clause, up to so many on each side."""
        return (*islice(self.behind(), behind), *islice(self.ahead(), ahead))

    def behind(self) -> Iterator["Phrase"]:
        """The earlier phrases of its clause, nearest first."""
        phrase = self.previous
        for _ in range(REACH):
            if phrase is None or phrase.clause != self.clause:
                return
            yield phrase
            phrase = phrase.previous

    def ahead(self) -> Iterator["Phrase"]:
        phrase = self.following
        for _ in range(REACH):
            if phrase is None or phrase.clause != self.clause:
                return
            yield phrase
            phrase = phrase.following

    def before(self, *skipping: Role) -> "Phrase":
        return next((p for p in self.behind() if p.roles.isdisjoint(skipping)), NOTHING)

    def after(self, *skipping: Role) -> "Phrase":
        return next((p for p in self.ahead() if p.roles.isdisjoint(skipping)), NOTHING)


#: What lies beyond either end of a clause.
NOTHING = Phrase()


def phrases_in(text: str, tokens: list[Token]) -> list[Phrase]:
    bases = [base_form(token.word) for token in tokens]
    words = [b or correction(t.word) or t.word for b, t in zip(bases, tokens, strict=True)]
    if not _PORTUGUESE.isdisjoint(words) and _ENGLISH.isdisjoint(words):
        # Portuguese "no" is "in the", not a denial.
        words = ["na" if word == "no" else word for word in words]
    if "hay" in words and not _SPANISH.isdisjoint(words) and _ENGLISH.isdisjoint(words):
        # Spanish "hay" is "there is".
        words = ["tem" if word == "hay" else word for word in words]
    # Some people Capitalise Every Word.
    is_headline = any(
        later.word in _SMALL
        and later.sentence == earlier.sentence
        and text[later.start : later.end].istitle()
        for earlier, later in pairwise(tokens)
    )
    phrases, known, at = [], lexicon(), 0
    while at < len(tokens):
        key, end = _longest(tokens, words, at)
        first = tokens[at]
        entry = known.get(key) or (_UNRECOGNISED if key[0].isalpha() else _NUMBER)
        misspelled = end == at + 1 and bases[at] is None and key != first.word
        typed = text[first.start : tokens[end - 1].end]
        position = first.sentence, first.clause, first.start
        is_capitalised = typed[0].isupper() and not (typed.isupper() or is_headline)
        phrases.append(
            Phrase(typed, key, entry.roles, entry.material, misspelled, *position, is_capitalised)
        )
        at = end
    for earlier, later in pairwise(phrases):
        earlier.following, later.previous = later, earlier
    return phrases


def _longest(tokens: list[Token], words: list[str], at: int) -> tuple[str, int]:
    best, opening, known = (words[at], at + 1), openings(), lexicon()
    starts = [word for word in (words[at], tokens[at].word) if word in opening]
    at += 1
    while starts and at < len(tokens) and tokens[at].clause == tokens[at - 1].clause:
        forms = dict.fromkeys((tokens[at].word, words[at], tokens[at].word.removesuffix("s")))
        longer = [f"{start} {form}" for start in starts for form in forms]
        at += 1
        best = next(((key, at) for key in longer if key in known), best)
        starts = [key for key in dict.fromkeys(longer) if key in opening]
    return best
