"""Phone numbers and e-mail addresses, as people type and paste them."""

import ipaddress
import re

import phonenumbers
from email_validator import EmailNotValidError, validate_email
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from workflows.common.text import visible

_TEXTABLE = (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE)
_PLAIN_US = re.compile(r"\+1(\d{3})(\d{3})(\d{4})( x\d+)?")

BAD_PHONE = "Enter a phone number with its area code, like 978-555-0142."
BAD_EMAIL = "Enter an e-mail address like pat@example.org."


class AddressError(ValueError):
    """Says what to enter instead."""


def parse_phone(typed: str) -> str:
    """E.164, followed by " x12" where there is an extension."""
    try:
        number = phonenumbers.parse(visible(typed), "US")
    except phonenumbers.NumberParseException as error:
        raise AddressError(BAD_PHONE) from error
    whole = phonenumbers.ValidationResult.IS_POSSIBLE
    if phonenumbers.is_possible_number_with_reason(number) != whole:
        raise AddressError(BAD_PHONE)
    e164 = phonenumbers.format_number(number, PhoneNumberFormat.E164)
    return f"{e164} x{number.extension}" if number.extension else e164


def is_textable(phone: str) -> bool:
    """An ordinary US number. +1 also covers Canada, the Caribbean and premium lines."""
    try:
        number = phonenumbers.parse(phone)
    except phonenumbers.NumberParseException:
        return False
    return (
        not number.extension
        and phonenumbers.region_code_for_number(number) == "US"
        and phonenumbers.number_type(number) in _TEXTABLE
    )


def show_phone(phone: str) -> str:
    match = _PLAIN_US.fullmatch(phone)
    return "{}-{}-{}{}".format(*match.groups("")) if match else phone


def parse_email(typed: str) -> str:
    try:
        parsed = validate_email(
            visible(typed).strip(),
            check_deliverability=False,
            allow_display_name=True,
            allow_smtputf8=False,
            test_environment=True,
        )
    except EmailNotValidError as error:
        raise AddressError(BAD_EMAIL) from error
    return (parsed.ascii_email or parsed.normalized).lower()


def network_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to send from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.ip_network((parsed, 64), strict=False))
