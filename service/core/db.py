"""The database: SQLite or PostgreSQL, with one writer at a time on both.

One town's load is small, so writers queue for a single lock and no action needs to think about
races. Readers take no lock, and nothing slow (a provider call, a PDF) runs inside a transaction.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar, cast

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import DeclarativeBase, Session

from service import limits
from service.core.errors import Refusal
from service.core.settings import Settings

_WRITER_LOCK = 290_9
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


class Database:
    def __init__(self, settings: Settings) -> None:
        self.engine = _postgresql(settings) if settings.database_url else _sqlite(settings)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite's own wait is a sleep and a retry; threads of one process can hand over at once.
        self._turn = threading.Lock()
        # Held by whoever is next, so that a writer cannot take two turns running while others wait.
        self._next = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with Session(self.engine) as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN")
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        seconds_left = self._wait_for_turn()
        try:
            with Session(self.engine, expire_on_commit=False) as session, session.begin():
                self._take_writer_lock_within(session.connection(), seconds_left)
                yield session
        finally:
            self._turn.release()

    def _wait_for_turn(self) -> float:
        """Returns how many seconds of the wait are left."""
        give_up_at = time.monotonic() + limits.LOCK_WAIT_SECONDS
        if self._next.acquire(timeout=limits.LOCK_WAIT_SECONDS):
            try:
                if self._turn.acquire(timeout=max(0, give_up_at - time.monotonic())):
                    return give_up_at - time.monotonic()
            finally:
                self._next.release()
        raise sa.exc.TimeoutError("The database is busy.")

    def _take_writer_lock_within(self, connection: sa.Connection, seconds: float) -> None:
        """A writer that has queued behind this process's threads does not start its wait afresh."""
        if seconds > limits.LOCK_WAIT_SECONDS - 1:
            self.take_writer_lock(connection)
            return
        setting = "PRAGMA busy_timeout" if self.is_sqlite else "SET LOCAL lock_timeout"
        connection.exec_driver_sql(f"{setting} = {max(1, int(seconds * 1000))}")
        try:
            self.take_writer_lock(connection)
        finally:
            if self.is_sqlite:
                connection.exec_driver_sql(f"{setting} = {limits.LOCK_WAIT_SECONDS * 1000}")

    def take_writer_lock(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})"
        )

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
            "connect_timeout": 5,
            "tcp_user_timeout": 15_000,
            # A process that freezes while it holds the writer's lock must not hold up the rest.
            "options": f"-c lock_timeout={limits.LOCK_WAIT_SECONDS}s "
            "-c idle_in_transaction_session_timeout=30s -c synchronous_commit=on",
        },
        pool_pre_ping=True,
        pool_size=8,
        max_overflow=16,
        hide_parameters=True,
    )
