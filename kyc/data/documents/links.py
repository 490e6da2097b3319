"""Keeping each document's mentions true to the bank's data, whichever of the two came first."""

from collections.abc import Sequence

from kyc.data.loader import batches
from kyc.domain.documents.codes import codes_in, emails_in
from kyc.domain.documents.linking import Found, mentions_in
from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.names import NameIndex
from kyc.domain.documents.passages import Passage
from kyc.domain.documents.text import Text
from kyc.graph.connection import Graph
from kyc.graph.documents import documents_with, passages_of, replace_mentions
from kyc.graph.entities import NAMED_LABELS, by_id, owners_of
from kyc.graph.journal import touched_between
from kyc.graph.on_file import every_name, holders_of_emails, on_file
from kyc.graph.state import State, read_state
from kyc.progress import Progress
from kyc.schemas import Key
from kyc.text import count

BATCH = 100  # documents
MOST_LOOSE_CODES = 200
RULES_VERSION = 1  # raise it when the same text and data would be linked otherwise

LINKED_FOR = "MATCH (s:KycState {id: 'documents'}) RETURN s.revision AS revision, s.parties AS parties"
MARK = "MERGE (s:KycState {id: 'documents'}) SET s.revision = $revision, s.parties = $parties"
UNLINK_ALL = "MATCH (d:KycDocument) SET d.is_unlinked = true"
# A load of payments can only bring or take accounts.
UNLINK_FOR_ACCOUNTS = """
CALL () {
  MATCH (d:KycDocument) UNWIND d.loose_codes AS code
  MATCH (:Account {id: code}) RETURN d
  UNION
  MATCH (m:KycMention) WHERE m.key STARTS WITH 'Account:' AND NOT EXISTS { (:Account {id: substring(m.key, 8)}) }
  MATCH (d:KycDocument {id: m.document}) RETURN d
}
SET d.is_unlinked = true
"""
UNLINKED = "MATCH (d:KycDocument {is_unlinked: true}) RETURN d.id AS id"


def bring_links_up_to_date(graph: Graph, progress: Progress) -> State:
    """Every reader of mentions calls this first. With nothing to do, it takes three look-ups."""
    with graph.recording():  # bookkeeping is no part of a tool's evidence
        state = read_state(graph)
        if not state.documents:
            return state
        _unlink_the_stale(graph, state)
        if ids := [row["id"] for row in graph.read(UNLINKED)]:
            with progress.task(f"Linking {count(len(ids), 'document')}", len(ids)) as advance:
                linker = Linker(graph)
                for batch in batches(ids, BATCH):
                    linker.link(batch)
                    advance(len(batch))
    return state


def _unlink_the_stale(graph: Graph, state: State) -> None:
    now = {"revision": state.revision, "parties": f"{RULES_VERSION} {state.party_counts}"}
    then = next(iter(graph.read(LINKED_FOR)), None)
    if then == now:
        return
    touched = touched_between(graph, then["revision"], state.revision) if then else None
    only_payments = then and touched and not touched.parties and then["parties"] == now["parties"]
    graph.write(UNLINK_FOR_ACCOUNTS if only_payments else UNLINK_ALL)
    graph.write(MARK, **now)


class Linker:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._names = NameIndex(every_name(graph))

    def link(self, ids: Sequence[str]) -> None:
        documents = documents_with(self._graph, ids)
        found = {}
        for id, passages in passages_of(self._graph, documents).items():
            found[id] = self.scan(passages, documents[id].date)
            found[id].filed_under = [Key(*key.split(":", 1)) for key in documents[id].filed_under]
        mentions = self.mentions(found)
        loose = {id: sorted(one.codes.keys() - one.accounts, key=len, reverse=True) for id, one in found.items()}
        replace_mentions(self._graph, mentions, {id: codes[:MOST_LOOSE_CODES] for id, codes in loose.items()})

    def scan(self, passages: Sequence[Passage], date: str | None) -> Found:
        text = Text(passages, date)
        return Found(text, list(self._names.sightings(text)), codes_in(text.whole), emails_in(text.whole))

    def mentions(self, found: dict[str, Found]) -> list[Mention]:
        """Of several documents at once, so that the graph is asked few times."""
        self._look_up(list(found.values()))
        files = on_file(self._graph, [key for one in found.values() for key in one.parties])
        return [mention for id, one in found.items() for mention in mentions_in(id, one, files)]

    def _look_up(self, every: list[Found]) -> None:
        graph = self._graph
        codes = {code for found in every for code in found.codes}
        accounts = by_id(graph, codes, ["Account"])
        parties = by_id(graph, codes, NAMED_LABELS)
        holders = owners_of(graph, accounts)
        by_email = holders_of_emails(graph, {email for found in every for email in found.emails})
        for found in every:
            for code, spans in found.codes.items():
                if code in accounts and code in parties:  # it could be either
                    continue
                if code in accounts:
                    found.accounts.append(code)
                    found.holders += [Key("Customer", party.id) for party in holders.get(code, [])]
                elif len(parties.get(code, [])) == 1:
                    found.numbered.setdefault(parties[code][0].key, []).extend(spans)
            for email, spans in found.emails.items():
                if len(by_email.get(email, [])) == 1:
                    found.numbered.setdefault(Key("Customer", by_email[email][0]), []).extend(spans)
