"""E-mail through the town's own relay, which says only that it took it."""

import re
import smtplib
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr, formatdate, make_msgid

from service.core.providers.sending import RELAYED, Fault, Outgoing, SendError
from service.core.settings import Settings
from workflows.common.text import one_line

#: Microsoft 365 allows no more.
_CONNECTIONS = 3
#: Each wrong sign-in brings the mailbox nearer to being locked.
_SECONDS_AFTER_A_REFUSAL = 300
_STATUS = re.compile(rb"[245]\.\d{1,3}\.\d{1,3}\b")
#: The mailbox or its domain does not exist. Other refusals of a recipient may be the town's fault.
_BAD_ADDRESS = ("5.1.1", "5.1.2", "5.1.3", "5.1.10")


class Relay:
    def __init__(self, settings: Settings, sender_name: str) -> None:
        self._settings = settings
        self._name = sender_name
        self._domain = settings.smtp_from_email.rpartition("@")[2]
        self._connections = threading.Semaphore(_CONNECTIONS)

    def send_email(self, message: Outgoing) -> str:
        mail = self._mail(message)
        with self._session() as smtp:
            smtp.send_message(mail, self._settings.smtp_from_email, [message.address])
        return f"{RELAYED}{mail['Message-ID']}"

    def check(self) -> None:
        """Tries the connection, the sign-in and the sender, and sends nothing."""
        sender = self._settings.smtp_from_email
        with self._session() as smtp:
            code, said = smtp.mail(sender)
            if code != 250:
                raise smtplib.SMTPSenderRefused(code, said, sender)

    def _mail(self, message: Outgoing) -> EmailMessage:
        # Not every relay takes 8 bits, and an encoded In-Reply-To would lose its thread.
        mail = EmailMessage(SMTP.clone(cte_type="7bit", refold_source="none"))
        mail["From"] = formataddr((self._name, self._settings.smtp_from_email))
        mail["To"] = message.address
        mail["Subject"] = one_line(message.subject)
        mail["Date"] = formatdate(usegmt=True)
        mail["Message-ID"] = make_msgid(domain=self._domain)
        if message.reply_to:
            mail["Reply-To"] = formataddr((self._name, message.reply_to))
        for name, value in message.headers.items():
            mail.set_raw(name, one_line(value).encode("ascii", "ignore").decode())
        mail.set_content(message.text)
        for file in message.files:
            maintype, _, subtype = file.content_type.partition("/")
            mail.add_attachment(file.content, maintype, subtype, filename=one_line(file.filename))
        return mail

    @contextmanager
    def _session(self) -> Iterator[smtplib.SMTP]:
        settings = self._settings
        try:
            with self._connections, closing(self._connect()) as smtp:
                if settings.smtp_security == "starttls":
                    smtp.starttls(context=ssl.create_default_context())
                if settings.smtp_user:
                    smtp.login(settings.smtp_user, settings.smtp_password)
                smtp.ehlo_or_helo_if_needed()
                yield smtp
                # It has the e-mail by now, however it says goodbye.
                with suppress(OSError):
                    smtp.quit()
        except (OSError, UnicodeError) as error:
            fault, detail = _explain(error)
            wait = _SECONDS_AFTER_A_REFUSAL if fault is Fault.TECHNICAL else 0
            raise SendError(fault, detail, wait) from None

    def _connect(self) -> smtplib.SMTP:
        settings = self._settings
        where = settings.smtp_host, settings.smtp_port, self._domain
        timeout = settings.provider_timeout_seconds
        if settings.smtp_security == "tls":
            return smtplib.SMTP_SSL(*where, timeout=timeout, context=ssl.create_default_context())
        return smtplib.SMTP(*where, timeout=timeout)


def _explain(error: Exception) -> tuple[Fault, str]:
    """The relay's own words are left out, since they quote addresses."""
    match error:
        case smtplib.SMTPRecipientsRefused():
            return _refused(error, *next(iter(error.recipients.values())))
        case smtplib.SMTPResponseException():
            return _refused(error, error.smtp_code, error.smtp_error)
        case ssl.SSLCertVerificationError():
            return (
                Fault.TECHNICAL,
                "The mail relay's certificate is not trusted, or is for another name",
            )
        case smtplib.SMTPNotSupportedError() if "SMTPUTF8" in str(error):
            return Fault.REJECTED, "The mail relay takes no address with letters beyond ASCII"
        case smtplib.SMTPNotSupportedError():
            lacks = "STARTTLS" if "STARTTLS" in str(error) else "a sign-in"
            return Fault.TECHNICAL, f"The mail relay does not offer {lacks}"
        case UnicodeError():
            return Fault.TECHNICAL, "The mail relay's user and password must be in ASCII"
    return Fault.TEMPORARY, "The mail relay could not be reached, or did not answer in time"


def _refused(error: Exception, code: int, said: bytes | str) -> tuple[Fault, str]:
    found = _STATUS.match(said) if isinstance(said, bytes) else None
    status = found[0].decode() if found else ""
    codes = f"(SMTP {f'{code} {status}'.strip()})"
    if code < 500:
        return Fault.TEMPORARY, f"The mail relay is busy {codes}"
    if code == 552 or isinstance(error, smtplib.SMTPDataError):
        return Fault.REJECTED, f"The mail relay refused the e-mail {codes}"
    if isinstance(error, smtplib.SMTPRecipientsRefused) and code != 530:
        if status in _BAD_ADDRESS:
            return Fault.PERMANENT, f"The mail relay refused the address {codes}"
        return Fault.REJECTED, f"The mail relay would not send to that address {codes}"
    return Fault.TECHNICAL, f"The mail relay refused the sign-in or the sender {codes}"
