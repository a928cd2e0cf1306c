"""A throwaway PostgreSQL cluster on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path


def find_postgres():
    """The path of `pg_ctl`, or None. Debian keeps it off the PATH."""
    if found := shutil.which("pg_ctl"):
        return Path(found).resolve()
    installed = Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")
    return max(installed, key=lambda path: float(path.parents[1].name), default=None)


class Postgres:
    """Runs for the length of a `with` block. Only a `durable` one waits for the disk."""

    def __init__(self, *, durable=False):
        self._pg_ctl = find_postgres()
        if self._pg_ctl is None:
            raise RuntimeError("PostgreSQL is not installed: pg_ctl was not found.")
        self._durable = durable
        self._owner = _unprivileged_owner()

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="spillwire-postgres-"))
        self._data = self._folder / "data"
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        try:
            self.stop(mode="immediate")
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)

    def start(self):
        """After `stop`, the cluster comes back on the same port with the same data."""
        if not self._running:
            self._control("start", "--wait", "--log", self._folder / "log")

    def stop(self, mode="fast"):
        if self._running:
            self._control("stop", "--wait", "--mode", mode)

    def restart(self):
        """Whether it is running, recovering or has crashed."""
        with suppress(Exception):
            self.stop("immediate")
        self.start()

    def new_database(self, template=None):
        """The URL of a new database: empty, or a copy of an idle one, given by URL or name."""
        import psycopg
        from psycopg import sql

        name = f"test_{uuid.uuid4().hex}"
        source = (template or "template0").rpartition("/")[2]
        statement = sql.SQL("CREATE DATABASE {} TEMPLATE {}")
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement.format(sql.Identifier(name), sql.Identifier(source)))
        return self._url(name)

    def _url(self, database):
        return f"postgresql://spillwire:{self._password}@127.0.0.1:{self.port}/{database}"

    @property
    def _running(self):
        return (self._data / "postmaster.pid").exists()

    def _create(self):
        # Without a password, any local user could act as the cluster's owner.
        self._password = uuid.uuid4().hex
        password_file = self._folder / "password"
        password_file.write_text(self._password)
        if self._owner:
            for path in (self._folder, password_file):
                os.chown(path, self._owner["user"], self._owner["group"])
        options = "--username=spillwire --auth=scram-sha-256 --encoding=UTF8 --locale=C --no-sync"
        self._control("initdb", "-o", f"{options} --pwfile={password_file.name}")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 200,
        }
        if not self._durable:
            settings |= dict.fromkeys(("fsync", "synchronous_commit", "full_page_writes"), "off")
        with (self._data / "postgresql.conf").open("a") as configuration:
            configuration.writelines(f"{name} = '{value}'\n" for name, value in settings.items())

    def _control(self, *arguments):
        done = subprocess.run(
            [self._pg_ctl, *arguments, "--pgdata", self._data],
            cwd=self._folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            **self._owner,
        )
        if done.returncode:
            log = self._folder / "log"
            logged = log.read_text()[-2000:] if log.exists() else ""
            raise RuntimeError(f"pg_ctl {arguments[0]} failed:\n{done.stderr}{logged}")


def _unprivileged_owner():
    """PostgreSQL refuses to run as root."""
    if os.name != "posix" or os.geteuid() != 0:
        return {}
    import pwd

    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
