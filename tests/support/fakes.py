"""Twilio and SendGrid on loopback, for the real SDKs to talk to.

A request that breaks the provider's spec, or a rule that the spec omits, is refused and noted in
`violations`. Only what the provider accepted is recorded.
"""

from tests.support.fake_sendgrid import Email, FakeSendGrid
from tests.support.fake_twilio import Call, FakeTwilio, Text

__all__ = ["Call", "Email", "FakeSendGrid", "FakeTwilio", "Text"]
