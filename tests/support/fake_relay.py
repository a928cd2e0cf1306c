"""A town's mail relay on loopback, for smtplib to call."""

import ssl
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.processes import free_port

USER, PASSWORD = "spills@town.example.org", "granite pier 7"


class FakeRelay:
    """With a folder that holds a certificate, it asks for TLS and a sign-in."""

    def __init__(self, certificate=None, *, implicit_tls=False):
        self.mail, self.sign_ins = [], 0
        #: What to answer in place of 250, by stage: MAIL, RCPT or DATA.
        self.refusals = {}
        port, options = free_port(), {}
        self.environ = {"SMTP_HOST": "127.0.0.1", "SMTP_PORT": str(port), "SMTP_FROM_EMAIL": USER}
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            context.load_cert_chain(certificate / "fullchain.pem", certificate / "privkey.pem")
            options = {"ssl_context" if implicit_tls else "tls_context": context}
            options |= {"authenticator": self._sign_in, "auth_require_tls": not implicit_tls}
            security = "tls" if implicit_tls else "starttls"
            self.environ |= {
                "SMTP_SECURITY": security,
                "SMTP_USER": USER,
                "SMTP_PASSWORD": PASSWORD,
            }
        self._server = Controller(
            self, hostname="127.0.0.1", port=port, server_hostname="relay.example.org", **options
        )

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    def to(self, person):
        return [each for each in self.mail if each["To"] == person.email]

    def _sign_in(self, server, session, envelope, mechanism, given):
        self.sign_ins += 1
        is_right = (given.login.decode(), given.password.decode()) == (USER, PASSWORD)
        return AuthResult(success=is_right, handled=False)

    async def handle_MAIL(self, server, session, envelope, address, options):
        if "MAIL" not in self.refusals:
            envelope.mail_from = address
        return self.refusals.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if "RCPT" not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get("RCPT", "250 OK").format(address=address)

    async def handle_DATA(self, server, session, envelope):
        if "DATA" not in self.refusals:
            assert envelope.content.isascii()
            self.mail.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.refusals.get("DATA", "250 OK")
