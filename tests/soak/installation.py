"""The real product on one database, which can be stopped, killed and started again."""

import threading

import sqlalchemy as sa

from service.app.wiring import BACKGROUND_JOBS, HANDLERS, create_worker
from service.core.installation import Installation
from service.core.obligations.models import Timer
from service.core.obligations.timers import fire_timers, run_jobs
from service.core.outbox.dispatcher import Dispatcher
from service.core.outbox.models import Message
from service.core.providers.configured import real_senders
from service.core.providers.sending import Channel
from service.core.settings import read_settings
from service.toolkit.web.access import Role
from service.town.accounts.actions import create_token, create_user
from service.town.contacts.models import Contact
from tests.soak.plan import ADMINISTRATOR, CONTACTS
from tests.support import apps

_NEXT_DUE = sa.select(
    sa.select(sa.func.min(Timer.fire_at)).scalar_subquery(),
    *(
        sa.select(sa.func.min(Message.due_at))
        .where(Message.channel == channel, Message.due_at.is_not(None))
        .scalar_subquery()
        for channel in Channel
    ),
)


class Service:
    def __init__(self, environ, clock):
        self.settings, self.clock = read_settings(environ), clock
        self.installation = Installation(self.settings, clock)
        self.parts = apps.borrow(self.installation)
        with self.installation.writing() as tx:
            self.token = create_token(tx, "soak", Role.ADMIN, "the soak")
            user = create_user(tx, ADMINISTRATOR, Role.ADMIN, "no password", "the soak")
            self.user_id = user.fs_uniquifier
            for each in CONTACTS.values():
                known = vars(each) | {"channels": list(each.channels), "email": each.email}
                tx.session.add(Contact(name=f"{each.body} {each.step}", **known))
        self.restart()

    def restart(self):
        """Nothing survives but the data directory, and compiled templates and queries."""
        self.parts.give_back()
        self.installation = Installation(self.settings, self.clock)
        self.parts = apps.borrow(self.installation)
        self.app = self.parts.app
        self.worker = create_worker(self.installation)

    def stop_worker(self):
        if self.worker:
            self.worker.stop()
        self.worker = None

    def kill_worker(self, *, sends):
        """It does what is due and claims the messages, but never records what came of them."""
        self.stop_worker()
        while fire_timers(self.installation, HANDLERS) + run_jobs(
            self.installation, BACKGROUND_JOBS
        ):
            pass
        real, tried = (
            real_senders(self.settings, self.installation.town.name),
            threading.Semaphore(0),
        )

        def send(message):
            try:
                return real[message.channel](message) if sends else ""
            finally:
                tried.release()

        dispatcher = Dispatcher(self.installation, dict.fromkeys(real, send))
        claimed = dispatcher.step()
        for _ in range(claimed):
            assert tried.acquire(timeout=60), "A claimed message was never tried."
        dispatcher.close()
        return claimed

    def next_due(self):
        """When the next timer is, and each channel's next message. It only moves the clock."""
        with self.installation.database.engine.connect() as connection:
            timer_at, *messages_at = connection.execute(_NEXT_DUE).one()
        return timer_at, dict(zip(Channel, messages_at, strict=True))

    def close(self):
        self.stop_worker()
        self.installation.database.engine.dispose()
