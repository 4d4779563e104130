"""Opens a SQLite file or a PostgreSQL database, migrates it, and explains its failures."""

import re
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from zlib import crc32

import sqlalchemy as sql
from sqlalchemy.dialects import postgresql, sqlite

from jianbao.base.errors import InputError, JianbaoError, Outage, ServiceError

T = TypeVar("T")

_LOCK_SECONDS, _CONNECT_SECONDS = 20, 5
_VALUES_AT_ONCE = 5_000
_SQLITE_PASSING = ("SQLITE_FULL", "SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_IOERR", "SQLITE_NOMEM")
# A lost connection, a standby, a deadlock, a full disk, a lock's timeout, a shutdown, an I/O error.
_POSTGRES_PASSING = ("08", "25006", "40", "53", "55P03", "57", "58")
_REFUSED = re.compile("authentication failed|no password supplied|does not exist|pg_hba|invalid")


class Schema(NamedTuple):
    """A set of tables. `migrations` is Alembic's folder for them, whose newest is `version`."""

    name: str
    version: str
    migrations: Path


def chunks(values: Sequence[T], size: int = _VALUES_AT_ONCE) -> Iterator[list[T]]:
    """Pieces that fit into one statement's parameters."""
    remaining = iter(values)
    while some := list(islice(remaining, size)):
        yield some


def insert(connection: sql.Connection, table: sql.Table) -> Any:
    """An INSERT that can say what to do on a conflict."""
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)


def upsert(connection: sql.Connection, table: sql.Table, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        statement, keys = insert(connection, table), table.primary_key.columns.keys()
        changes = {name: statement.excluded[name] for name in rows[0] if name not in keys}
        connection.execute(statement.on_conflict_do_update(index_elements=keys, set_=changes), rows)


def _url_of(place: str, what: str) -> sql.URL:
    if "://" not in place:
        return sql.URL.create("sqlite", database=str(Path(place).expanduser().absolute()))
    try:
        url = sql.make_url(place)
    except (sql.exc.ArgumentError, ValueError):
        url = sql.URL.create("unknown")
    if url.get_backend_name() == "sqlite" and url.database:
        return _url_of(url.database, what)
    # An unescaped @ in a password would put the rest of it where the host belongs.
    if url.get_backend_name() not in ("postgresql", "postgres") or "@" in (url.host or ""):
        raise InputError(
            f"the {what} is neither a file's path nor a PostgreSQL URL; write it as news.db or as "
            "postgresql://user@host/name, and give any password in PGPASSWORD"
        )
    return url.set(drivername="postgresql+psycopg")


def _sqlite_engine(url: sql.URL, is_read_only: bool) -> sql.Engine:
    engine = sql.create_engine(url, connect_args={"timeout": _LOCK_SECONDS}, hide_parameters=True)

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # the driver's own BEGIN comes too late
        writable = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
        connection.executescript("PRAGMA query_only=ON" if is_read_only else writable)
        # In kB. It holds the archive's newest texts, which every search reads.
        connection.execute("PRAGMA cache_size=-10000")

    @sql.event.listens_for(engine, "begin")
    def begin(connection: sql.Connection) -> None:
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def _postgres_engine(url: sql.URL, is_read_only: bool) -> sql.Engine:
    settings = {
        "connect_timeout": _CONNECT_SECONDS,
        "client_encoding": "utf8",
        "keepalives_idle": 30,
        "tcp_user_timeout": 60_000,
    }
    own = {name: value for name, value in settings.items() if name not in url.query}
    # A plan that was prepared for one list of keys is a poor one for the next.
    arguments = own | {"prepare_threshold": None}
    return sql.create_engine(
        url,
        connect_args=arguments,
        pool_pre_ping=True,
        hide_parameters=True,
        execution_options={"postgresql_readonly": True} if is_read_only else {},
    )


class Database:
    """A database that holds a schema. Its writers take turns, and its readers wait for nobody.

    `rebuild` ends each migration, and remakes what follows from the rest, such as an index.
    """

    def __init__(
        self,
        place: str,
        schema: Schema,
        must_exist: bool = False,
        rebuild: Callable[[sql.Connection], None] = lambda connection: None,
        is_read_only: bool = False,
    ) -> None:
        self._rebuild, self._is_read_only = rebuild, is_read_only
        url, self._schema, self._is_current = _url_of(place, schema.name), schema, False
        self.is_file = url.get_backend_name() == "sqlite"
        shown = place if self.is_file else f"{url.host or ''}:{url.port or 5432}/{url.database}"
        self.name = f"the {schema.name} {shown}"
        if self.is_file and (must_exist or is_read_only) and not Path(url.database or "").exists():
            raise InputError(f"{self.name} does not exist; check the path")
        self._engine = (_sqlite_engine if self.is_file else _postgres_engine)(url, is_read_only)
        # SQLite's newest rows are in a file beside it until its last connection closes.
        weakref.finalize(self, self._engine.dispose)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sql.Connection]:
        self.migrate()
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sql.Connection]:
        """A transaction, which is on disk once the block has ended."""
        self.migrate()
        with self._locked() as connection:
            yield connection

    @contextmanager
    def _locked(self) -> Iterator[sql.Connection]:
        with self._explained(), self._engine.execution_options(writes=True).begin() as connection:
            if not self.is_file:
                # A writer that freezes must not keep the others out for ever.
                connection.exec_driver_sql(
                    f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'; "
                    "SET LOCAL idle_in_transaction_session_timeout = '60s'; "
                    f"SELECT pg_advisory_xact_lock({crc32(self._version_table.encode())})"
                )
            yield connection

    @property
    def _version_table(self) -> str:
        return f"jianbao_{self._schema.name}_version"

    def migrate(self) -> None:
        """Creates the tables, or brings those of an earlier release up to date."""
        if self._is_current:
            return
        with self._explained(), self._engine.connect() as connection:
            version = None
            if sql.inspect(connection).has_table(self._version_table):
                table = sql.table(self._version_table, sql.column("version_num"))
                version = connection.scalar(sql.select(table))
        if version and int(version) > int(self._schema.version):
            raise InputError(
                f"{self.name} has version {version}, and this release reads "
                f"{self._schema.version}; upgrade Jianbao"
            )
        if version != self._schema.version and self._is_read_only:
            raise InputError(
                f"{self.name} is empty, or an earlier release's; check the path, or migrate it "
                "by giving it to `jianbao search` once"
            )
        if version != self._schema.version:
            self._upgrade()
        self._is_current = True

    def _upgrade(self) -> None:
        from alembic.migration import MigrationContext
        from alembic.operations import Operations
        from alembic.script import ScriptDirectory

        folder = self._schema.migrations
        scripts = ScriptDirectory(folder, version_locations=[folder])
        with self._locked() as connection:
            context = MigrationContext.configure(
                connection, opts={"version_table": self._version_table}
            )
            missing = list(scripts.iterate_revisions("head", context.get_current_revision()))
            with Operations.context(context):
                for script in reversed(missing):
                    script.module.upgrade()
            if missing:
                self._rebuild(connection)
            context.stamp(scripts, "head")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sql.exc.TimeoutError as error:
            raise Outage(f"{self.name} is busy") from error
        except sql.exc.DBAPIError as error:
            raise self._explanation(error) from error

    def _explanation(self, error: sql.exc.DBAPIError) -> JianbaoError:
        cause = str(error.orig).partition("\n")[0]
        if self.is_file:
            if getattr(error.orig, "sqlite_errorname", "").startswith(_SQLITE_PASSING):
                return Outage(f"{self.name} takes no writes for now ({cause}); check the disk")
            return InputError(
                f"{self.name} cannot be used ({cause}); check the path and its rights, "
                "or restore a backup"
            )
        state = getattr(error.orig, "sqlstate", None) or ""
        is_down = not state and isinstance(error, sql.exc.OperationalError)
        if (is_down and not _REFUSED.search(cause)) or state.startswith(_POSTGRES_PASSING):
            return Outage(f"{self.name} is not available ({cause})")
        if error.connection_invalidated:
            return Outage(f"{self.name} hung up ({cause})")
        return ServiceError(f"{self.name} refused a request ({cause})")
