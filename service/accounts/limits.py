"""The limits on signing in and on password links. docs/accounts.md states them for people."""

INVITATION_DAYS = 7
RESET_MINUTES = 60

#: On the forgot-password form.
RESET_GAP_MINUTES = 10
RESETS_PER_ACCOUNT_PER_DAY = 3
RESET_REQUESTS_PER_NETWORK_PER_HOUR = 10

#: Wrong passwords and codes are counted for this long.
WINDOW_MINUTES = 15
#: At one account: from one network address, from one known browser, or once signed in.
WRONG_PASSWORDS = 5
#: Above WRONG_PASSWORDS, so that a stranger at one address cannot use it up.
WRONG_PASSWORDS_PER_ACCOUNT = 20
WRONG_TRIES_PER_NETWORK = 30
WRONG_CODES = 5
WRONG_CODES_PER_DAY = 20

KNOWN_BROWSER_DAYS = 365
#: Between the password and the code.
CODE_ENTRY_MINUTES = 5
#: How far a phone's clock may be from the server's.
CODE_DRIFT_SECONDS = 30
