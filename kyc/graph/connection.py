"""The one door to the Neo4j driver. Its errors become ours here."""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from kyc.errors import DatabaseError, KycError, QueryError, first_line
from kyc.graph.host import Address, Host

Row = dict[str, Any]
Run = Callable[..., list[Row]]
T = TypeVar("T")

STATEMENT_SECONDS = 600
STREAM_SECONDS = 6 * 3600  # its reader may be writing all the while
AURA_FREE_CUSTOMERS = 6000  # of the synthetic bank, within 200,000 nodes and 400,000 relationships
UNKNOWN_NAME = ("01N50", "01N51", "01N52")
RETRY_SECONDS = 5  # long enough for a deadlock or a cluster's change of leader, short enough to report an outage

STOPPED_UNDER_QUERY = (
    "Neo4j stopped while it ran this query, most likely for want of memory. Nothing is lost, and it starts again "
    "by itself. Ask for less."
)
# After a failed write to its files, Neo4j answers everything with one of these until it is restarted.
_CANNOT_WRITE = re.compile("Could not append transaction|encountered a critical error|No space left on device")
_TIER_LIMIT = re.compile(r"exceeded the logical size limit of (\d+) (\w+)")

# Not on the graph itself: two callers at once must not get each other's statements as evidence.
_recorded: ContextVar[dict[str, None] | None] = ContextVar("recorded", default=None)

logging.getLogger("neo4j").addHandler(logging.NullHandler())
logging.getLogger("neo4j.notifications").setLevel(logging.ERROR)  # they quote the queries


@dataclass(frozen=True)
class Plan:
    """What EXPLAIN says of a statement."""

    reads_only: bool
    columns: list[str]
    operators: list[str]
    details: list[str]
    unknown: list[str]  # labels, relationship types and properties that the graph has never held


class Graph:
    def __init__(self, find_host: Callable[[], Host]) -> None:
        self._find_host = find_host
        self._address: Address | None = None
        self._driver: neo4j.Driver | None = None
        self._opening = threading.RLock()  # `kyc mcp` runs several calls at once
        # On a cluster, bookmarks make a read see this process's earlier writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    @cached_property
    def host(self) -> Host:
        return self._find_host()

    @property
    def address(self) -> Address:
        with self._opening:
            self._address = self._address or self.host.start()
            return self._address

    def has_lost_server(self) -> bool:
        """Whether the local server has stopped since it was last reached. If so, the next statement starts it."""
        if self._address is None or not self.host.has_left(self._address):
            return False
        self.close()
        return True

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        return self._execute(lambda tx: self._rows(tx, query, parameters), write=False)

    def write(self, query: str, /, **parameters: Any) -> list[Row]:
        return self._execute(lambda tx: self._rows(tx, query, parameters), write=True)

    def stream(self, query: str, /, **parameters: Any) -> Iterator[Row]:
        """Rows as they come, for more than should be held at once. Unlike `read`, it can't be tried again."""
        self.read("RETURN 1")  # which starts a local server, or names what is wrong
        try:
            with self._connect().session(
                database=self.address.database,
                bookmark_manager=self._bookmarks,
                default_access_mode=neo4j.READ_ACCESS,
                fetch_size=5000,
            ) as session:
                result = session.run(neo4j.Query(query, timeout=STREAM_SECONDS), parameters)
                columns = result.keys()
                for record in result:
                    yield dict(zip(columns, record, strict=True))
        except (exceptions.Neo4jError, exceptions.DriverError, OSError) as error:
            raise self._translate(error, STREAM_SECONDS) from error

    def transact(self, work: Callable[[Run], T]) -> T:
        """Run several statements as one write: if `work` raises, none of them happened."""
        return self._execute(lambda tx: work(lambda query, /, **given: self._rows(tx, query, given)), write=True)

    def read_plain(self, query: str, seconds: float) -> list[Row]:
        """Rows in which nodes are maps of their properties."""
        return self._execute(lambda tx: tx.run(query).data(), write=False, seconds=seconds, is_ours=False)

    def explain(self, query: str, seconds: float) -> Plan:
        def work(tx: neo4j.ManagedTransaction) -> Plan:
            result = tx.run(f"EXPLAIN {query}")
            columns = list(result.keys())
            summary = result.consume()
            steps = [summary.plan] if summary.plan else []
            for step in steps:
                steps.extend(step.get("children", []))
            return Plan(
                reads_only=summary.query_type == "r",
                columns=columns,
                operators=[step["operatorType"].partition("@")[0] for step in steps],
                details=[step["args"].get("Details", "") for step in steps],
                unknown=[
                    name
                    for status in summary.gql_status_objects
                    if status.gql_status in UNKNOWN_NAME
                    for name in re.findall(r"`([^`]+)`", status.status_description)[:1]
                ],
            )

        return self._execute(work, write=False, seconds=seconds, is_ours=False)

    @contextmanager
    def recording(self) -> Iterator[dict[str, None]]:
        """Collect the distinct statements run meanwhile, as the keys of a dict."""
        statements: dict[str, None] = {}
        outer = _recorded.set(statements)
        try:
            yield statements
        finally:
            _recorded.reset(outer)

    def record(self, query: str) -> None:
        statements = _recorded.get()
        if statements is not None:
            statements[query.strip()] = None

    def close(self) -> None:
        driver, self._driver, self._address = self._driver, None, None
        if driver:
            driver.close()

    def _rows(self, tx: neo4j.ManagedTransaction, query: str, parameters: dict[str, Any]) -> list[Row]:
        self.record(query)
        result = tx.run(query, parameters)
        columns = result.keys()
        return [dict(zip(columns, record, strict=True)) for record in result]

    def _connect(self) -> neo4j.Driver:
        if self._driver is None:
            address = self.address
            driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password),
                connection_timeout=10,
                max_transaction_retry_time=RETRY_SECONDS,
                initial_retry_delay=0.1,
                notifications_min_severity="WARNING",
                telemetry_disabled=True,
            )
            self._driver = driver
        return self._driver

    def _execute(
        self,
        work: Callable[[neo4j.ManagedTransaction], T],
        write: bool,
        seconds: float = STATEMENT_SECONDS,
        is_ours: bool = True,
    ) -> T:
        """Run the work as one transaction. If the local server has died, start it and try once more."""
        began = False

        @neo4j.unit_of_work(timeout=seconds)
        def attempt(tx: neo4j.ManagedTransaction) -> T:
            nonlocal began
            began = True
            try:
                return work(tx)
            except KeyboardInterrupt:
                # A rollback would wait for the statement. Hanging up makes the server abandon it.
                self.close()
                raise

        def run() -> T:
            with self._opening:
                driver = self._connect()
            with driver.session(database=self.address.database, bookmark_manager=self._bookmarks) as session:
                return session.execute_write(attempt) if write else session.execute_read(attempt)

        if write:
            self.host.require_room(0)
        if not is_ours:
            self.has_lost_server()  # so that an earlier death isn't blamed on this statement
        try:
            try:
                return run()
            except exceptions.IncompleteCommit:
                raise  # it may have been stored
            except (exceptions.ServiceUnavailable, exceptions.SessionExpired, exceptions.TransientError) as error:
                if not self.has_lost_server():
                    raise
                if began and not is_ours:  # it may be what killed the server
                    raise DatabaseError(STOPPED_UNDER_QUERY) from error
                return run()
        except (exceptions.Neo4jError, exceptions.DriverError, ValueError, OSError) as error:
            if isinstance(error.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise self._translate(error, seconds) from error

    def _translate(self, error: Exception, seconds: float) -> KycError:
        if self._address is None:
            return DatabaseError(f"Could not start Neo4j: {first_line(error)}.")
        uri, database = self._address.uri, self._address.database
        if not isinstance(error, exceptions.Neo4jError):
            self.close()  # the next statement looks for the server afresh, which restarts a local one
            if isinstance(error, exceptions.IncompleteCommit):
                return DatabaseError(
                    f"Neo4j at {uri} was lost during a write, which may have been stored. Check first."
                )
            if isinstance(error, exceptions.ConfigurationError):
                return DatabaseError(f"NEO4J_URI is not valid: {first_line(error)}.")
            return DatabaseError(f"Neo4j at {uri} can't be reached. Try again; if it is your own, check NEO4J_URI.")
        code, message = error.code or "", first_line(error.message or error)
        if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
            self.close()
            return DatabaseError(f"Neo4j at {uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.")
        if _CANNOT_WRITE.search(error.message or ""):
            return self._after_failed_write()
        if limit := _TIER_LIMIT.search(message):
            return DatabaseError(
                f"Neo4j at {uri} is full: its tier holds {int(limit[1]):,} {limit[2]}. Choose a larger tier, or load "
                f"less: Aura Free takes `kyc generate --customers {AURA_FREE_CUSTOMERS}`."
            )
        if "DatabaseNotFound" in code:
            return DatabaseError(f"Neo4j at {uri} has no database named {database}. Check NEO4J_DATABASE.")
        if "TimedOut" in code:
            return DatabaseError(f"The query was stopped at its limit of {seconds:g} s. Narrow it.")
        if ".Statement." in code and isinstance(error, exceptions.ClientError):
            return QueryError(f"Neo4j rejected the query: {message}.")
        return DatabaseError(f"Neo4j failed: {message}.")

    def _after_failed_write(self) -> DatabaseError:
        self.close()
        # Not a clean stop, in which Neo4j would flush its buffer again and garble the end of its transaction log.
        if self.host.kill():
            return DatabaseError(
                "Neo4j could not write to its disk, which may be full. What was stored before is safe. "
                "Make room, and run this again: the database recovers by itself."
            )
        return DatabaseError("Your Neo4j server could not write to its disk. Make room there, and restart it.")
