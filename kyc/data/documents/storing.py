"""Documents into the graph as one import, and out again. Each is written whole or not at all."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from kyc.data.history.register import PastImport, begin_import, past_imports, update_import
from kyc.data.loader import batches
from kyc.domain.documents.passages import Document
from kyc.errors import ModelError
from kyc.graph import documents as stored
from kyc.graph.connection import Graph, Row
from kyc.graph.state import prepare, update_state
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.schemas import Key
from kyc.text import count

if TYPE_CHECKING:
    from kyc.models.embedding import Embedder

KIND = "document"
BYTES_PER_PASSAGE = 10_000  # with its vector, its two indexes and the log
WITHOUT_MEANING = "The embedding model isn't available, so passages are matched by their words alone."


def embedded_text(title: str, text: str) -> str:
    """A passage often says "the property" or "he", which only its document's title explains."""
    return f"{title}. {text}"


class DocumentImport:
    """It gets its number only once it has something to add."""

    def __init__(self, graph: Graph, embedder: LazyEmbedder, user: str, title: str, about: Sequence[Key] = ()) -> None:
        self.added: list[str] = []
        self.present: list[str] = []
        self.passages = 0
        self.number: int | None = None
        self.warnings: list[str] = []
        self._graph = graph
        self._embedder = embedder
        self._user = user
        self._title = title
        self._about = list(map(str, about))
        self._newly_filed = False

    def add(self, documents: Sequence[Document], origin: str = "file") -> None:
        known = stored.documents_with(self._graph, [document.id for document in documents])
        new: dict[str, Document] = {}
        for document in documents:
            if document.id in known or document.id in new:
                self.present.append(document.id)
            else:
                new[document.id] = document
        self._newly_filed |= any(set(self._about) - set(one.filed_under) for one in known.values())
        if new:
            passages = sum(len(document.passages) for document in new.values())
            self._graph.host.require_room(passages * BYTES_PER_PASSAGE)
            self._graph.write(stored.CREATE, rows=[self._row(document, origin) for document in new.values()])
            self.added += new
            self.passages += passages

    def finish(self) -> None:
        earlier = sorted(set(self.present) - set(self.added))
        if earlier and (self.added or self._newly_filed):  # so that undoing their first import leaves them
            self._graph.write(stored.CLAIM, ids=earlier, number=self._begun(), filings=self._filings())
        if killed := self._killed():
            self.number = self.number or killed.number
        if self.number:
            update_import(self._graph, self.number, status="loaded", summary=self.summary())

    def summary(self) -> str:
        loaded = f"{count(len(self.added), 'document')} loaded, in {count(self.passages, 'passage')}"
        return f"{loaded}; {len(self.present):,} already present."

    def _killed(self) -> PastImport | None:
        return next((past for past in unfinished_imports(self._graph) if past.file == self._title), None)

    def _begun(self) -> int:
        """An import that was killed goes on under its own number."""
        if self.number is None:
            state = prepare(self._graph)
            if state.empty and not state.contents:  # else the first question would build the demo around them
                update_state(self._graph, contents="imported")
            killed = self._killed()
            about = {"user": self._user, "kind": KIND, "file": self._title}
            self.number = killed.number if killed else begin_import(self._graph, **about)
        return self.number

    def _filings(self) -> list[str]:
        return [f"{self._begun()} {key}" for key in self._about]

    @cached_property
    def _model(self) -> "Embedder | None":
        try:
            return self._embedder.load()
        except ModelError as error:
            self.warnings.append(f"{WITHOUT_MEANING} {error}")
            return None

    def _row(self, document: Document, origin: str) -> Row:
        own = {"id": document.id, "name": document.name, "title": document.title, "date": document.date}
        own_import = {
            "imported_by": self._user,
            "imported_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "kyc_imports": [self._begun()],
            "filings": self._filings(),
        }
        marks = {"origin": origin, "is_unlinked": True, "kyc_source": KIND}
        counts = {"passages": len(document.passages), "gaps": document.gaps}
        return {"document": own | own_import | marks | counts, "passages": self._passages(document)}

    def _passages(self, document: Document) -> list[Row]:
        rows: list[Row] = []
        for passage in document.passages:
            own = {"id": f"{document.id}.{passage.place}", "document": document.id, "kyc_source": KIND}
            rows.append(passage._asdict() | own)
        if not self._model:
            return [row | {"kyc_unembedded": True} for row in rows]
        vectors = self._model.embed([embedded_text(document.title, row["text"]) for row in rows]).tolist()
        return [row | {"kyc_embedding": vector} for row, vector in zip(rows, vectors, strict=True)]


def unfinished_imports(graph: Graph) -> list[PastImport]:
    rows = graph.read("MATCH (i:KycImport {kind: $kind, status: 'unfinished'}) RETURN count(i) AS n", kind=KIND)
    if not rows[0]["n"]:
        return []
    return [past for past in past_imports(graph) if past.kind == KIND and past.status == "unfinished"]


def undo_documents(graph: Graph, past: PastImport) -> str:
    kept = graph.write(stored.RELEASE, number=past.number)[0]["kept"]
    ids = [row["id"] for row in graph.read(stored.OF_IMPORT, number=past.number)]
    for batch in batches(ids, 200):
        stored.delete_documents(graph, batch)
    removed = count(len(ids), "document")
    return f"Undid import {past.number}, of {past.file}: {removed} removed, and {kept:,} left to other imports."
