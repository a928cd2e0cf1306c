"""What is kept of an e-mail beyond what is kept of a text."""

import msgspec

from service.releases.inbound_sms.models import InboundText
from workflows.mail.senders import Proof


class Enclosed(msgspec.Struct, frozen=True):
    #: Its place among the original's enclosures.
    number: int
    name: str
    size_bytes: int
    #: A PDF or a picture, and so perhaps a signed paper.
    may_be_scan: bool


class Particulars(msgspec.Struct, frozen=True, kw_only=True):
    subject: str
    #: As the From header has them. A reply counts as from the address that we wrote to.
    sender: str
    sender_name: str
    proof: Proof
    is_automatic: bool
    #: With its quotations and signature.
    whole_text: str
    files: tuple[Enclosed, ...]
    #: False if there was no room for them.
    has_its_files: bool = True


def particulars_of(row: InboundText) -> Particulars:
    return msgspec.convert(row.mail, Particulars)
