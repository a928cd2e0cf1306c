"""The database: SQLite or PostgreSQL, with one writer at a time on both.

One town's load is small, so writers queue for a single lock and no action needs to think about
races. Readers take no lock, and nothing slow (a provider call, a PDF) runs inside a transaction.
"""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import DeclarativeBase, Session

from service import limits
from service.core import writer_lock
from service.core.errors import Refusal
from service.core.patience import Patience, patience
from service.core.settings import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")

#: Long enough to take the lock from a holder that has stalled.
PROBE_SECONDS = 3
#: A disk that is too full for a report may still have room for the health check's few bytes.
_REFUSAL_SHOWN_SECONDS = 60
_RETRY_SECONDS = 0.1
#: PostgreSQL's integer, in which ids are kept.
LARGEST_ID = 2**31 - 1


class Instant(sa.TypeDecorator[datetime]):
    """Stored in UTC: SQLite would drop an offset without converting."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        if value.tzinfo is None:
            raise ValueError("An instant needs a time zone.")
        return value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Model(DeclarativeBase):
    __table__: ClassVar[sa.Table]
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {  # noqa: RUF012
        str: sa.Text,
        datetime: Instant,
        list[str]: sa.JSON,
        list[int]: sa.JSON,
        dict[str, Any]: sa.JSON,
        list[dict[str, Any]]: sa.JSON,
        # Plain text in the database, so that a new member needs no migration.
        StrEnum: sa.Enum(
            StrEnum,
            native_enum=False,
            length=32,
            values_callable=lambda members: [member.value for member in members],
        ),
    }


@sa.event.listens_for(Session, "pending_to_persistent")
def _keep_loaded(session: Session, row: Model) -> None:
    """A session forgets a row that nothing refers to, and would read back what it just wrote."""
    session.info.setdefault("written", []).append(row)


class Database:
    def __init__(self, settings: Settings) -> None:
        self.engine = _postgresql(settings) if settings.database_url else _sqlite(settings)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._queue = writer_lock.Queue(can_pass=not self.is_sqlite)
        self._probe: Future[bool] = Future()
        self._probe_lost_at = 0.0
        self._refusing_until = 0.0

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with patience().waiting() as give_up_at:
            connection = self._connect(give_up_at)
        with connection, Session(connection) as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN")
            yield session

    @contextmanager
    def writing(self, name: str = "", *, urgent: bool = False) -> Iterator[Session]:
        """`name` is for the log, where the calling function's would not tell enough."""
        name = name or next(writer_lock.callers())
        with ExitStack() as held:
            with patience().waiting() as give_up_at:
                held.enter_context(self._queue.turn(name, give_up_at))
                connection = self._connect(
                    give_up_at, lambda new: writer_lock.take(new, name, give_up_at, urgent=urgent)
                )
            held.enter_context(connection)
            held.enter_context(writer_lock.timed(name))
            try:
                session = Session(
                    connection, expire_on_commit=False, join_transaction_mode="control_fully"
                )
                with session, session.begin():
                    # Joins the transaction that holds the lock, even if the action does nothing.
                    session.connection()
                    yield session
                    # Leaving the block would pass over a failure that the action had caught.
                    session.commit()
            except sa.exc.OperationalError as error:
                if urgent and not error.connection_invalidated:
                    self._refusing_until = time.monotonic() + _REFUSAL_SHOWN_SECONDS
                raise
        if urgent:
            self._refusing_until = 0
        patience().renew()

    def retrying(self, transaction: Callable[[], T]) -> T:
        """Runs it again if its connection is lost: at least once, since we may have been frozen."""
        give_up_at = time.monotonic() + patience().seconds
        is_last = False
        with patience().shared() as left:
            while True:
                try:
                    return transaction()
                except (sa.exc.DBAPIError, sa.exc.PendingRollbackError) as error:
                    # The second is what follows when the action has caught the first.
                    if is_last or not getattr(error, "connection_invalidated", True):
                        raise
                log.warning("The database connection was lost. Trying again.")
                time.sleep(_RETRY_SECONDS)
                left.seconds = give_up_at - time.monotonic()
                is_last = left.seconds <= 0

    def can_write(self) -> bool:
        """Whether a report could be saved now. Answers in time even if the database never does."""
        probe = self._probe
        if probe.done() or time.monotonic() >= self._probe_lost_at:
            probe = self._probe = Future()
            self._probe_lost_at = time.monotonic() + PROBE_SECONDS
            threading.Thread(target=self._try_writing, args=(probe,), daemon=True).start()
        try:
            return probe.result(PROBE_SECONDS) and time.monotonic() >= self._refusing_until
        except TimeoutError:
            return False

    def _try_writing(self, probe: Future[bool]) -> None:
        # Each changes nothing, yet must reach the disk.
        touch = "UPDATE alembic_version SET version_num = version_num"
        try:
            with Patience(PROBE_SECONDS).shared(), self.writing("the health check") as session:
                session.execute(sa.text("PRAGMA user_version = 0" if self.is_sqlite else touch))
        except Exception as error:
            log.warning("The health check cannot write: %s", type(error).__name__)
            probe.set_result(False)
        else:
            probe.set_result(True)

    def take_writer_lock(self, connection: sa.Connection) -> None:
        """For a migration, which is left to work for as long as it needs."""
        with patience().waiting() as give_up_at:
            writer_lock.take(connection, writer_lock.MIGRATION, give_up_at, urgent=False)

    def _connect(
        self, give_up_at: float, begin: Callable[[sa.Connection], None] = lambda _: None
    ) -> sa.Connection:
        """Waits for a server that is restarting."""
        while True:
            try:
                with ExitStack() as unless_begun:
                    connection = unless_begun.enter_context(self.engine.connect())
                    begin(connection)
                    unless_begun.pop_all()
                    return connection
            except sa.exc.OperationalError:
                if self.is_sqlite or time.monotonic() + _RETRY_SECONDS >= give_up_at:
                    raise
            time.sleep(_RETRY_SECONDS)

    def insert_new(self, model: type[Model]) -> sa.Insert:
        """An INSERT that passes over rows which are already there."""
        dialect = sqlite if self.is_sqlite else postgresql
        return cast(sa.Insert, dialect.insert(model.__table__).on_conflict_do_nothing())


def _sqlite(settings: Settings) -> sa.Engine:
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(settings.data_dir / "spillwire.db")),
        connect_args={"timeout": limits.LOCK_WAIT_SECONDS, "isolation_level": None},
        pool_size=20,
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")
        # Some builds of SQLite would leave what is disposed of readable in free pages.
        connection.execute("PRAGMA secure_delete=ON")

    return engine


def _postgresql(settings: Settings) -> sa.Engine:
    scheme, _, rest = settings.database_url.partition("://")
    if scheme.partition("+")[0] not in ("postgres", "postgresql"):
        raise Refusal("database.url_scheme")
    try:
        url = sa.make_url(f"postgresql+psycopg://{rest}")
    except (sa.exc.ArgumentError, ValueError) as error:
        raise Refusal("database.url_malformed") from error
    # The driver would take the rest of the password for a host, and look it up.
    if "@" in f"{url.host}{url.database}":
        raise Refusal("database.url_password")
    return sa.create_engine(
        url,
        connect_args={
            "application_name": "spillwire",
            # A connection that the network has dropped is found out in time to make another.
            "connect_timeout": 4,
            "tcp_user_timeout": 4000,
            "keepalives_idle": 2,
            "keepalives_interval": 1,
            "options": f"-c lock_timeout={limits.LOCK_WAIT_SECONDS}s "
            f"-c idle_in_transaction_session_timeout={writer_lock.ABANDONED_SECONDS}s "
            "-c synchronous_commit=on",
        },
        pool_pre_ping=True,
        pool_size=8,
        max_overflow=16,
        pool_timeout=limits.LOCK_WAIT_SECONDS,
        hide_parameters=True,
    )
