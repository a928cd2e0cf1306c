"""Building an app and compiling its templates and queries takes longer than most tests do.

So a test on SQLite borrows the app and engine that an earlier one with the same settings gave
back, and points them at its own database.
"""

from collections import defaultdict
from dataclasses import replace

import sqlalchemy as sa

from service.app.flask_app import create_app
from service.core import migrations
from service.core.settings import cookie_key
from service.town.accounts.actions import PASSWORD_KEY, TOTP_KEY, stored_key

_idle = defaultdict(list)


class Parts:
    def __init__(self, installation):
        self.key = _key(installation)
        self.database, self.renderer = installation.database, installation.renderer
        if self.database.is_sqlite:
            sa.event.listen(self.database.engine, "do_connect", self._choose_file)
            sa.event.listen(self.database.engine, "connect", _skip_syncing)
        self.app = self.file = self.shape = None

    def serve(self, installation):
        # The last borrower may have read its own database again since it gave these back.
        self.database.engine.dispose()
        self.database._refusing_until = self.database._probe_lost_at = 0
        self.file = str(installation.settings.data_dir / "spillwire.db")
        installation.database, installation.renderer = self.database, self.renderer
        migrations.migrate(self.database, installation.town)
        if not self.app:
            self.app = create_app(installation)
            # Argon2 is slow on purpose. A hash carries its own costs, so real ones still verify.
            hashing = self.app.extensions["security"].pwd_context
            hashing.update(argon2__memory_cost=64, argon2__rounds=1)
        self.app.extensions["spillwire"] = installation
        self.app.secret_key = cookie_key(installation.settings)
        self.app.config["SECURITY_PASSWORD_SALT"] = stored_key(installation, PASSWORD_KEY)
        stored_key(installation, TOTP_KEY)
        self.shape = _shape(self.app)

    def give_back(self):
        self.database.engine.dispose()
        if self.database.is_sqlite and self.shape == _shape(self.app):
            _idle[self.key].append(self)

    def _choose_file(self, _dialect, _record, arguments, _options):
        arguments[0] = self.file


def borrow(installation):
    waiting = _idle[_key(installation)]
    parts = waiting.pop() if waiting else Parts(installation)
    parts.serve(installation)
    return parts


def _key(installation):
    return repr((vars(replace(installation.settings, data_dir=None)), installation.town))


def _shape(app):
    """An app that a test has changed is not lent again."""
    config = {name: value for name, value in app.config.items() if "SALT" not in name}
    return config, dict(app.view_functions), app.wsgi_app


def _skip_syncing(connection, _record):
    """Only a power cut would tell. The servers that tests start, and kill, do wait for the disk."""
    connection.execute("PRAGMA synchronous=OFF")
