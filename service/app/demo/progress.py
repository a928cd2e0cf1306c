"""Where the demo has got to: what last happened, and which messages belong to it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Story:
    #: The passage of `pages/demo/story.html` that tells it.
    name: str
    release_id: int | None
    #: Items up to this id are from before it, and are folded away.
    began_after: int
    #: Items above this id came of the visitor's last move, and are marked as new.
    new_after: int
    #: The phone or e-mail address of whoever it is about, which is shown first.
    phone: str
    #: The visitor has moved the clock on since it began.
    jumped: bool = False
