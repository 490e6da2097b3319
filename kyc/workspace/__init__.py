"""One bank's workspace: its settings, folder, graph and audit log, and the path that every action takes."""

import gc
from contextlib import AbstractContextManager
from functools import cached_property

from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.free_cypher import FreeCypher
from kyc.graph.host import Address, Host, OwnServer
from kyc.graph.mcp_client import Neo4jMcp
from kyc.graph.server import LocalServer, ServerOptions
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.progress import Progress
from kyc.workspace.actions import Action, Record, perform
from kyc.workspace.actor import Actor
from kyc.workspace.audit import AuditLog
from kyc.workspace.fault_log import FaultLog
from kyc.workspace.folder import ActiveCase, Folder
from kyc.workspace.settings import Settings
from kyc.workspace.thresholds import load_thresholds


class Workspace:
    """Opens each part at its first use. It holds nothing about who is acting, but has one active case for all.

    It is for the code that begins an action. The code that does the work is handed only the parts that it needs.
    """

    def __init__(self, settings: Settings, progress: Progress | None = None) -> None:
        self.settings = settings
        self.progress = progress or Progress()
        self.graph = Graph(self._host)
        self.mcp = Neo4jMcp(self.graph, settings.mcp_server, settings.query_seconds, settings.allow_writes)
        self.cypher = FreeCypher(self.graph, self.mcp, settings.query_seconds, settings.max_rows)
        self.embedder = LazyEmbedder(settings.embedding_folder, settings.ranking_folder, settings.cache, self.progress)
        self.faults = FaultLog(settings.home)
        # Loads and sweeps hold millions of small objects, which the collector would otherwise keep walking.
        gc.set_threshold(50_000, 20, 100)

    @cached_property
    def folder(self) -> Folder:
        return Folder(self.settings.home)

    @cached_property
    def audit(self) -> AuditLog:
        keys = (self.settings.openai_api_key, self.settings.neo4j_password, self.settings.media_key)
        return AuditLog(self.folder, [key.get_secret_value() for key in keys if key])

    @cached_property
    def active_case(self) -> ActiveCase:
        return ActiveCase(self.folder)

    @property
    def server(self) -> LocalServer:
        settings = self.settings
        options = ServerOptions(settings.db_heap, settings.db_page_cache, settings.cache, settings.maven_mirror)
        return LocalServer(self.folder.subfolder("neo4j"), self.folder.lock("server"), options, self.progress)

    @property
    def thresholds(self) -> Thresholds:
        """Read afresh, so that a change to the file takes effect in a running chat."""
        return load_thresholds(self.settings.home)

    def perform(self, actor: Actor, action: Action) -> AbstractContextManager[Record]:
        return perform(self.audit, actor, action)

    def check(self, actor: Actor, action: Action) -> None:
        """Refuse the action now, on record, if `perform` would. For one that takes preparing."""
        if not actor.may(action.right):
            with self.perform(actor, action):
                pass

    def close(self) -> None:
        self.mcp.close()
        self.graph.close()

    def _host(self) -> Host:
        """The user's own server if they named one, else the workspace's."""
        settings = self.settings
        if not settings.neo4j_uri:
            return self.server
        password = settings.neo4j_password.get_secret_value()
        return OwnServer(Address(settings.neo4j_uri, settings.neo4j_username, password, settings.neo4j_database))
