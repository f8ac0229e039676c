"""A session on a Neo4j server, with the driver's errors as one line each."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from kg_model.errors import KgError, first_line

_SCHEMES = {f"{scheme}{security}" for scheme in ("bolt", "neo4j") for security in ("", "+s", "+ssc")}
_OLDEST_VERSION = (5, 26)
_CONNECT_SECONDS = 10
_RETRY_SECONDS = 180  # long enough for a server to restart

# With no handler at all, Python would print the driver's account of each failed attempt.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@contextmanager
def neo4j_session(uri: str, access_mode: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
    _check_uri(uri)
    try:
        with neo4j.GraphDatabase.driver(
            uri,
            auth=_credentials(),
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=2 * _CONNECT_SECONDS,
            max_transaction_retry_time=_RETRY_SECONDS,
        ) as driver:
            _check_server(uri, driver)
            database = os.environ.get("NEO4J_DATABASE") or None
            with driver.session(database=database, default_access_mode=access_mode) as session:
                yield session
    except AuthError as error:
        raise KgError(f"{uri}: Neo4j refused the login; set NEO4J_USERNAME and NEO4J_PASSWORD") from error
    except Neo4jError as error:
        raise KgError(f"{uri}: {first_line(Exception(error.message or error.code))}") from error
    except DriverError as error:
        raise _unreachable(uri, error) from error


def _unreachable(uri: str, error: Exception) -> KgError:
    """The driver's last line has the cause."""
    cause = str(error).strip().rpartition("\n")[2] or type(error).__name__
    return KgError(f"{uri}: cannot reach Neo4j: {cause}")


def _check_uri(uri: str) -> None:
    """Until it has passed, a URI may hold a password, so no message repeats it."""
    if "@" in uri or re.search("[?&;#](password|pwd|pass|credentials?)=", uri, re.IGNORECASE):
        raise KgError("--neo4j-uri must not hold a user or password; set NEO4J_USERNAME and NEO4J_PASSWORD")
    try:
        parts = urlsplit(uri)
        valid = parts.scheme in _SCHEMES and parts.hostname and parts.port != 0 and parts.path in ("", "/")
    except ValueError:
        valid = False
    if not valid or re.search(r"[?#\s]", uri) or not uri.isprintable():
        raise KgError("--neo4j-uri: expected an address such as bolt://localhost:7687 or neo4j+s://HOST")


def _credentials() -> tuple[str, str] | None:
    user, password = os.environ.get("NEO4J_USERNAME"), os.environ.get("NEO4J_PASSWORD")
    if user and not password:
        raise KgError("NEO4J_USERNAME is set but NEO4J_PASSWORD is not")
    return (user or "neo4j", password) if password else None


def _check_server(uri: str, driver: neo4j.Driver) -> None:
    try:
        agent = driver.get_server_info().agent
    except ValueError as error:  # a host name that cannot be looked up
        raise _unreachable(uri, error) from error
    version = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
    if version and tuple(map(int, version.groups())) < _OLDEST_VERSION:
        raise KgError(f"{uri}: expected Neo4j {'.'.join(map(str, _OLDEST_VERSION))} or later, found {agent}")
