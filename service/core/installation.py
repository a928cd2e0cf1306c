"""One running installation, and the transaction in which its actions work."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, partial
from typing import Any, TypeVar, cast

from sqlalchemy.orm import Session

from service.core.clock import Clock
from service.core.db import LARGEST_ID, Database, Model
from service.core.providers.configured import configured_channels
from service.core.providers.sending import Channel
from service.core.rendering import Renderer
from service.core.settings import Settings, doubts_about, load_town
from workflows.town.profile import Town

T = TypeVar("T")
Row = TypeVar("Row", bound=Model)


class Installation:
    def __init__(
        self, settings: Settings, clock: Clock | None = None, channels: Iterable[Channel] = ()
    ) -> None:
        self.settings = settings
        #: The channels by which messages can leave. On any other they wait in the outbox.
        self.channels = frozenset(channels) or configured_channels(settings)
        self.clock = clock or Clock()
        self.town = load_town(settings.town)
        self.database = Database(settings)
        self.renderer = Renderer(self.town, settings)
        #: Set after a commit that leaves work, to wake a worker in the same process.
        self.messages_waiting = threading.Event()
        self.timers_waiting = threading.Event()
        self.jobs_waiting = threading.Event()

    @cached_property
    def profile_doubts(self) -> list[str]:
        return doubts_about(self.settings.town, self.town)

    def url(self, path: str) -> str:
        return self.settings.public_url + path

    @contextmanager
    def reading(self) -> Iterator["Transaction"]:
        with self.database.reading() as session:
            yield Transaction(self, session, self.clock.now())

    @contextmanager
    def writing(self, name: str = "", *, urgent: bool = False) -> Iterator["Transaction"]:
        with self.database.writing(name, urgent=urgent) as session:
            tx = Transaction(self, session, self.clock.now())
            yield tx
        for event in tx.wakes:
            event.set()

    def read(self, action: Callable[["Transaction"], T]) -> T:
        """For a look-up on a report's way, which is made again if the connection is lost."""
        return self._retrying(self.reading, action)

    def write(self, action: Callable[["Transaction"], T]) -> T:
        """For a report: it waits for no long work, and runs again if the connection is lost.

        What was lost may be only the answer to the commit, so the action must be safe to repeat.
        """
        return self._retrying(partial(self.writing, urgent=True), action)

    def _retrying(
        self,
        begin: Callable[[], AbstractContextManager["Transaction"]],
        action: Callable[["Transaction"], T],
    ) -> T:
        def attempt() -> T:
            with begin() as tx:
                return action(tx)

        return self.database.retrying(attempt)


@dataclass
class Transaction:
    """All that an action needs. The time stands still for its length."""

    installation: Installation
    session: Session
    now: datetime
    wakes: set[threading.Event] = field(default_factory=set)
    _loaded: dict[object, Any] = field(default_factory=dict)

    @property
    def town(self) -> Town:
        return self.installation.town

    @property
    def today(self) -> date:
        """In the town's time zone."""
        return self.now.astimezone(self.town.zone).date()

    def url(self, path: str) -> str:
        return self.installation.url(path)

    def render(self, template: str, /, **context: Any) -> str:
        return self.installation.renderer.render(template, **context)

    def phrase(self, table: str, key: str, /, **context: Any) -> str:
        return self.installation.renderer.phrase(table, key, **context)

    def find(self, model: type[Row], row_id: int | None) -> Row | None:
        """For an id from outside, which may be too large for the database even to look for."""
        return self.session.get(model, row_id) if row_id and 0 < row_id <= LARGEST_ID else None

    def once(self, load: Callable[..., T], *arguments: Hashable) -> T:
        """Call `load(tx, *arguments)` at most once in this transaction."""
        if (key := (load, arguments)) not in self._loaded:
            # Each flush is costly, and `forget` has made the only one that matters here.
            with self.session.no_autoflush:
                self._loaded[key] = load(self, *arguments)
        return cast(T, self._loaded[key])

    def forget(self) -> None:
        """After a change to anything that is loaded `once`."""
        self.session.flush()
        self._loaded.clear()
