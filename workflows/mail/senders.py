"""Whether an e-mail came from the address that it names, and whether a person wrote it."""

import re
from enum import StrEnum

from workflows.mail.mime import Mail

_SIGNATURE = re.compile(r"@([\w.-]+)\s*:\s*(\w+)")
_ROBOT = re.compile(r"(?:mailer-daemon|postmaster|(?:do[._-]?)?not?[._-]?reply)\b", re.IGNORECASE)
_AWAY = re.compile(
    r"(?:\[[^\]]*\]\s*)*(?:auto(?:matic|mated)?[- ]?(?:reply|response)|out of (?:the )?office"
    r"|resp[ou]e?sta autom[aá]tica|fuera de la oficina|ausente|undeliver(?:able|ed)"
    r"|delivery status notification|no se puede entregar|n[aã]o (?:é possível entregar|entregue)"
    r"|(?:not read|read|le[ií]do|lida):)",
    re.IGNORECASE,
)
_OF_AUTORESPONDERS = ("X-Autoreply", "X-Autorespond")


class Proof(StrEnum):
    """What shows who sent it."""

    #: It went to the reply address of one of our messages.
    TOKEN = "token"
    #: The sender's domain signed it.
    DKIM = "dkim"
    #: It came from one of the domain's servers, which many domains may share.
    SPF = "spf"
    NONE = "none"


def proof_of(sender: str, dkim: str, spf: str, return_path: str) -> Proof:
    """`dkim` and `spf` are SendGrid's verdicts. A pass for another domain proves nothing."""
    verdicts = {
        verdict.lower() for domain, verdict in _SIGNATURE.findall(dkim) if _is_in(sender, domain)
    }
    if "pass" in verdicts:
        return Proof.DKIM
    is_own_server = spf.strip().lower() == "pass" and _is_in(sender, return_path.partition("@")[2])
    return Proof.SPF if is_own_server and "fail" not in dkim.lower() else Proof.NONE


def is_automatic(mail: Mail, *, has_null_sender: bool) -> bool:
    submitted = re.split(r"[\s;(]", mail.header("Auto-Submitted").lower())[0]
    return (
        has_null_sender
        or submitted not in ("", "no")
        or mail.header("Precedence").lower() in ("bulk", "junk")
        or bool(_ROBOT.match(mail.sender))
        or is_automatic_answer(mail)
    )


def is_automatic_answer(mail: Mail) -> bool:
    """An away message, a bounce or a read receipt, and so no monitor's alarm."""
    return (
        mail.header("Auto-Submitted").lower().startswith("auto-replied")
        or mail.header("Precedence").lower() == "auto_reply"
        or mail.message.get_content_type() == "multipart/report"
        or any(map(mail.header, _OF_AUTORESPONDERS))
        or bool(_AWAY.match(mail.header("Subject")))
    )


def is_from_a_list(mail: Mail) -> bool:
    """A person may have written it, but an answer might reach the whole list."""
    is_listed = mail.header("List-Id") or mail.header("List-Unsubscribe")
    return bool(is_listed) or mail.header("Precedence").lower() == "list"


def _is_in(address: str, domain: str) -> bool:
    own, domain = address.partition("@")[2], domain.lower()
    return "." in domain and (own == domain or own.endswith(f".{domain}"))
