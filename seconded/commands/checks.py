"""What Seconded needs of its database and its broker. Each check raises StartupError, with the remedy."""

import kombu
import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from psycopg.sql import Identifier

from seconded import redis_urls
from seconded.instance import Instance, StartupError

TIMEOUT = 5
# The first with `halfvec` and `binary_quantize`.
OLDEST_PGVECTOR = (0, 7)


def connect(instance: Instance) -> psycopg.Connection:
    """A connection outside Django's pool, which would retry for a while and then not say why it gave up."""
    parameters = {"connect_timeout": TIMEOUT, **connections[DEFAULT_DB_ALIAS].get_connection_params()}
    try:
        return psycopg.connect(**parameters, autocommit=True)
    except psycopg.Error as error:
        if not instance.external_database_url:
            raise _embedded_is_down(instance, error) from error
        raise StartupError(
            f"Cannot reach PostgreSQL ({first_line(error)}): start it, or correct SECONDED_DATABASE_URL."
        ) from error


def require_database(instance: Instance) -> None:
    with connect(instance) as connection:
        _require_plain_role(connection)
        _require_pgvector(connection)


def require_redis(instance: Instance) -> None:
    options = {"socket_connect_timeout": TIMEOUT, "socket_timeout": TIMEOUT}
    broker = redis_urls.for_kombu(instance.redis_url)
    try:
        with kombu.Connection(broker.url, ssl=broker.tls, transport_options=options) as connection:
            connection.ensure_connection(max_retries=0)
    except Exception as error:  # Kombu lets through those of redis-py, the socket and its own URL parsing.
        if not instance.external_redis_url:
            raise _embedded_is_down(instance, error) from error
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise StartupError(
                f"Redis's certificate is not trusted ({first_line(error)}): in SECONDED_REDIS_URL, use the host name "
                "that it was made for and, if your own authority signed it, add ssl_ca_certs=/PATH/ca.pem."
            ) from error
        raise StartupError(
            f"Cannot reach Redis ({first_line(error)}): start it, or correct SECONDED_REDIS_URL."
        ) from error


def first_line(error: Exception) -> str:
    return " ".join(str(error).strip().partition("\n")[0].split()).rstrip(".")


def _embedded_is_down(instance: Instance, error: Exception) -> StartupError:
    if instance.sockets.exists():
        return StartupError(
            f"An embedded server does not answer ({first_line(error)}): "
            f"start `seconded up` or, if it is running, see {instance.logs}."
        )
    return StartupError(
        f"Seconded is not running in {instance.home}: start it with `seconded up`, "
        "or set SECONDED_HOME to the folder of the one that is."
    )


def _require_plain_role(connection: psycopg.Connection) -> None:
    query = "SELECT rolname, rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user"
    [(name, is_superuser, bypasses)] = connection.execute(query)
    role, database = Identifier(name).as_string(), Identifier(connection.info.dbname).as_string()
    cause = f"The database role {role} bypasses row-level security, which keeps workspaces apart"
    if is_superuser:
        # Demoting it may not be possible, and could leave the server with no superuser.
        raise StartupError(
            f"{cause}: run `CREATE ROLE seconded LOGIN PASSWORD '...'; ALTER DATABASE {database} OWNER TO seconded;` "
            f"and use that role or, if {role} is Seconded's alone, run `ALTER ROLE {role} NOSUPERUSER NOBYPASSRLS;`"
        )
    if bypasses:
        raise StartupError(f"{cause}: as a superuser, run `ALTER ROLE {role} NOBYPASSRLS;`")


def _require_pgvector(connection: psycopg.Connection) -> None:
    row = connection.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'").fetchone()
    if row is None:
        raise StartupError(
            f"The database {connection.info.dbname} lacks pgvector: "
            "install it and, as a superuser in that database, run `CREATE EXTENSION vector;`"
        )
    if tuple(int(number) for number in row[0].split(".")[:2]) < OLDEST_PGVECTOR:
        raise StartupError(
            f"pgvector {row[0]} is too old: upgrade it and, as a superuser, run `ALTER EXTENSION vector UPDATE;`"
        )
