"""What a text denies. A denial reaches only as far as it plainly must."""

from workflows.triage.lexicon import Role
from workflows.triage.phrases import NOTHING, REACH, Phrase


def denied_in(phrases: list[Phrase]) -> set[Phrase]:
    denied: set[Phrase] = set()
    for phrase in phrases:
        if phrase.has(Role.NEGATOR):
            denied.update(_denied_by(phrase))
        elif phrase.material and _is_said_to_be_sound(phrase):
            denied.add(phrase)
    return denied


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
    signs = (Role.RELEASE, Role.SMELL, Role.WARNING, Role.COLOUR)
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
