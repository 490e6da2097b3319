"""What a tool may ask for. It names the types of what it needs in its signature, and is handed only those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.free_cypher import FreeCypher
from kyc.models import ChatModel
from kyc.models.cypher_writers import CypherWriters
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.progress import Progress
from kyc.tools.core.evidence import Evidence
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor, Tally
from kyc.workspace.folder import ActiveCase
from kyc.workspace.kept import Kept
from kyc.workspace.thresholds import load_risk_policy


@dataclass(frozen=True)
class Earlier:
    """The results so far in the conversation. Outside one, there are none."""

    evidence: Sequence[Evidence] = ()


@dataclass(frozen=True)
class Caller:
    """Who calls a tool, and what they bring to it."""

    actor: Actor
    earlier: Earlier = Earlier()
    chat_model: Callable[[], ChatModel | None] = lambda: None


def _cypher_writers(workspace: Workspace, caller: Caller) -> CypherWriters:
    tally = caller.actor.tally or Tally()
    return CypherWriters(workspace.settings, caller.chat_model, tally.tokens)


SUPPLIES: dict[type, Callable[[Workspace, Caller], Any]] = {
    Graph: lambda workspace, caller: workspace.graph,
    Thresholds: lambda workspace, caller: workspace.thresholds,
    RiskPolicy: lambda workspace, caller: load_risk_policy(workspace.settings.home),
    Progress: lambda workspace, caller: workspace.progress,
    Kept: lambda workspace, caller: Kept(workspace.graph, workspace.folder),
    FreeCypher: lambda workspace, caller: workspace.cypher,
    LazyEmbedder: lambda workspace, caller: workspace.embedder,
    ActiveCase: lambda workspace, caller: workspace.active_case,
    Actor: lambda workspace, caller: caller.actor,
    Earlier: lambda workspace, caller: caller.earlier,
    CypherWriters: _cypher_writers,
}
