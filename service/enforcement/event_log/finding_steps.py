"""Finding a step of a case or a filing by the words that a clerk types."""

from collections.abc import Iterable, Sequence

from service.core.installation import Transaction
from service.enforcement.event_log.models import EventFile
from workflows.common.event_log import Event, Step
from workflows.common.word_search import best_matches


def steps_found(
    tx: Transaction,
    file: EventFile,
    typed: str,
    allowed: Iterable[type[Event]],
    coming: Sequence[Step],
) -> list[Step]:
    """Those that can come next are first, and open with their answers."""
    steps = {each.name(): Step(each) for each in allowed} | {s.type.name(): s for s in coming}
    tables = f"{file.noun}_steps", f"{file.noun}_step_words"
    words = {name: " ".join(tx.phrase(t, name, file=file) for t in tables) for name in steps}
    found = [steps[name] for name in best_matches(typed, words)]
    return sorted(found, key=lambda step: step not in coming)
