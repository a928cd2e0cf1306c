"""A paper is read before it is signed, and what is signed is what was read."""

import hashlib
import json
from dataclasses import dataclass

from flask import Response, request

from service.core.errors import Refusal
from service.core.glossary import say
from service.enforcement.event_log.papers import Call, Printable

#: The button that signs has this name, and the digest of what was shown for its value.
SEEN = "seen"
#: The button that only shows the paper: in the page, or with the value "pdf" as a file.
SHOW = "show"


@dataclass(frozen=True)
class Preview:
    paper: Printable

    @property
    def calls(self) -> list[Call]:
        """All but the footer, which tells when it was drawn up."""
        return [each for each in self.paper.calls if each[0] != "footer"]

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.calls, default=str).encode()).hexdigest()

    def check_seen(self) -> None:
        if request.form.get(SEEN) != self.digest:
            raise Refusal("event_log.paper_changed")

    def response(self) -> Response:
        """As a PDF, marked on each copy so that it cannot pass for the paper. This is slow."""
        calls: list[Call] = []
        mark = say("paper_marks.unsigned")
        for call in self.calls:
            calls += [call, ("banner", [mark], {"size": 16})] if call[0] == "title" else [call]
        return Printable(f"draft-{self.paper.filename}", calls).response()


def is_asked_for(*, is_required: bool) -> bool:
    """Whether this post is to show the paper, and enter nothing."""
    return SEEN not in request.form and (is_required or SHOW in request.form)


def is_wanted_as_pdf() -> bool:
    return request.form.get(SHOW) == "pdf"
