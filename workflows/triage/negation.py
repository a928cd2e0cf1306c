"""What a text denies or only supposes. A denial reaches only as far as it plainly must."""

from workflows.triage.lexicon import Role
from workflows.triage.phrases import NOTHING, REACH, Phrase

_SPILLS = frozenset({"spill", "spills", "leak", "leaks", "derrame", "derrames", "vazamento"})
_ABOUT_SPILLS = frozenset(
    {"kit", "line", "hotline", "training", "plan", "drill", "text", "class", "alert"}
    | {"prevention", "service", "program", "poster", "system", "desk"}
)
_SUPPOSING = frozenset({"if", "case", "ever", "future", "si", "caso", "prevent", "documentary"})


def denied_in(phrases: list[Phrase]) -> set[Phrase]:
    denied: set[Phrase] = set()
    for phrase in phrases:
        if phrase.has(Role.NEGATOR):
            denied.update(_denied_by(phrase))
        elif phrase.material and _is_said_to_be_sound(phrase):
            denied.add(phrase)
    return denied


def supposed_in(phrases: list[Phrase]) -> set[Phrase]:
    """As in "a spill kit", "what spill?" and "if we ever have an oil spill"."""
    supposed = set()
    for phrase in phrases:
        if phrase.has(Role.SPILL, Role.LEAK) and _is_supposed(phrase):
            supposed.add(phrase)
            if phrase.before().material:
                supposed.add(phrase.before())
    return supposed


def _is_supposed(spill: Phrase) -> bool:
    if spill.typed.lower() not in _SPILLS:
        return False
    about = spill.after().after() if spill.after().key == "response" else spill.after()
    is_number = about.key == "number" and spill.before().key == "the"
    if about.key in _ABOUT_SPILLS or is_number or spill.before().key in ("what", "which"):
        return True
    earlier = list(spill.behind())
    if spill.after().has(Role.PLACE, Role.SOURCE, Role.OF) or any(
        p.has(Role.DOUBT, Role.CONTRAST) or p.key in ("see", "check", "determine") for p in earlier
    ):
        return False
    is_general = spill.typed.lower().endswith("s") and spill.before().key in ("for", "report")
    return (is_general and len(earlier) < 7) or any(p.key in _SUPPOSING for p in earlier)


def _denied_by(negator: Phrase) -> list[Phrase]:
    # "If not oil" and "why not" deny nothing.
    if negator.before(Role.FILLER).key in ("if", "why", "whether", "hope", "hopefully"):
        return []
    denied = []
    phrase = negator.after(Role.FILLER)
    if phrase.has(Role.RELEASE, Role.SMELL):
        denied.append(phrase)
        # In "no smell gas on the road" a comma is missing.
        if phrase.has(Role.SMELL) and phrase.after().material:
            return denied
        phrase = phrase.after(Role.FILLER, Role.ALTERNATIVE)
    pending = []
    for _ in range(REACH):
        if not _is_deniable(phrase):
            break
        pending.append(phrase)
        following = phrase.after()
        # "No diesel reached the drain" and "no oil left in the tank" both tell of a release.
        verb = phrase.after(Role.AUXILIARY)
        if phrase.is_harmless and verb.key in ("affect", "impact"):
            return denied + pending
        if verb.has(Role.REACH) or following.has(Role.REACH) or verb.key in ("left", "recover"):
            break
        # A comma carries the denial on only in a list that ends with "or": "no oil, gas or paint".
        if phrase.before() is not NOTHING or following.has(Role.ALTERNATIVE):
            denied += pending
            pending = []
        if following.has(Role.ALTERNATIVE):
            phrase = following.after(Role.FILLER)
        elif following.has(Role.RELEASE, Role.SMELL) or following.key == "sheen":
            phrase = following
        elif following is NOTHING and (later := phrase.following):
            phrase = later if later.sentence == phrase.sentence and later.material else NOTHING
        else:
            break
    return denied


def _is_deniable(phrase: Phrase) -> bool:
    signs = (Role.RELEASE, Role.SMELL, Role.WARNING, Role.ODD, Role.COLOUR)
    return phrase.material is not None or phrase.has(*signs)


def _is_said_to_be_sound(phrase: Phrase) -> bool:
    """As in "oil free" and "the fuel tank is fine"."""
    following = phrase.after()
    if following.key == "free":
        return following.after().material is not None or following.after() is NOTHING
    if not following.has(Role.CONTAINER, Role.VEHICLE):
        return False
    state = following.after(Role.AUXILIARY)
    if state.has(Role.NEGATOR):
        return state.after().has(Role.LEAK)
    return state.has(Role.SOUND) and not any(p.has(Role.CONTRAST) for p in state.ahead())
