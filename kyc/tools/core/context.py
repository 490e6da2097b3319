"""Everything that a tool may use."""

import gc
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from kyc.graph.connection import Graph
from kyc.graph.mcp_client import Neo4jMcp
from kyc.graph.server import locate
from kyc.models import Complete
from kyc.progress import Progress
from kyc.settings import Settings
from kyc.thresholds import Thresholds, load_thresholds
from kyc.workspace import Workspace

if TYPE_CHECKING:
    from kyc.models.embedding import Embedder

Writer = Literal["analyst", "model", "builtin"]


@dataclass
class Context:
    settings: Settings
    progress: Progress = field(default_factory=Progress)
    confirm: Callable[[str], bool] = lambda question: False  # asks the analyst; with no terminal the answer is no
    chat_model: Callable[[], tuple[str, Complete] | None] = lambda: None  # its name and a way to ask it, if any
    writer: Writer = "analyst"  # whose words the current call's text is
    # The evidence that a text about these ids rests on, as JSON. Outside a conversation there is none.
    evidence_for: Callable[[str, Sequence[str]], list[dict[str, Any]]] = lambda text, ids: []
    rehearsing: bool = False  # in an evaluation, nothing is stored in the graph
    tokens: Counter[str] = field(default_factory=Counter)  # "input" and "output", in the current turn or call
    _embedder: "Embedder | None" = None

    def __post_init__(self) -> None:
        # Loads and sweeps hold millions of small objects, which the collector would otherwise keep walking.
        gc.set_threshold(50_000, 20, 100)

    def embedder(self, download: bool = True) -> "Embedder":
        from kyc.models.embedding import Embedder

        self._embedder = self._embedder or Embedder(self.settings, self.progress, download)
        return self._embedder

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace(self.settings.home)

    @cached_property
    def graph(self) -> Graph:
        return Graph(lambda: locate(self.settings, self.workspace, self.progress))

    @cached_property
    def mcp(self) -> Neo4jMcp:
        return Neo4jMcp(self.settings, self.graph)

    @property
    def thresholds(self) -> Thresholds:
        return load_thresholds(self.settings.home)

    def close(self) -> None:
        self.mcp.close()
        self.graph.close()
