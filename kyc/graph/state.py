"""What the graph holds and in which format, recorded in the graph so that a team sees the same."""

import re
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from kyc.errors import DatabaseError
from kyc.graph.connection import Graph
from kyc.graph.vocabulary import DOCUMENT_LABELS, WORK_LABELS
from kyc.text import listing

_FIRST_LABELS = (
    "Customer Company Owner Account Transaction Address Device IP_Address Payment_Method Phone Email Document Rate"
)

# Step N takes a graph from format N-1 to N. Released steps never change, and each can safely run twice.
MIGRATIONS: list[list[str]] = [
    [
        *(
            f"CREATE CONSTRAINT kyc_{label.lower()}_id IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE"
            for label in ("KycState", "KycList", "Memory", *_FIRST_LABELS.split())
        ),
        "CREATE INDEX kyc_transaction_time IF NOT EXISTS FOR (t:Transaction) ON (t.timestamp)",
        "CREATE INDEX kyc_rate_currency IF NOT EXISTS FOR (r:Rate) ON (r.currency)",
        "CREATE INDEX kyc_customer_name IF NOT EXISTS FOR (c:Customer) ON (c.kyc_name)",
        "CREATE INDEX kyc_company_name IF NOT EXISTS FOR (c:Company) ON (c.kyc_name)",
        "CREATE INDEX kyc_owner_name IF NOT EXISTS FOR (o:Owner) ON (o.kyc_name)",
        "CREATE FULLTEXT INDEX kyc_names IF NOT EXISTS "
        "FOR (n:Customer|Company|Owner|Account|Address|Device|IP_Address|Payment_Method|Phone|Email|Document) "
        "ON EACH [n.kyc_name] OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}",
    ],
    [
        *(
            f"CREATE CONSTRAINT kyc_{label.lower()}_id IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE"
            for label in ("Case", "KycEvidence", "KycReview")
        ),
        "CREATE CONSTRAINT kyc_one_successor IF NOT EXISTS FOR (m:Memory) REQUIRE m.supersedes IS UNIQUE",
        "CREATE INDEX kyc_memory_time IF NOT EXISTS FOR (m:Memory) ON (m.created_at)",
        "CREATE INDEX kyc_memory_waiting IF NOT EXISTS FOR (m:Memory) ON (m.kyc_unembedded)",
        "CREATE FULLTEXT INDEX kyc_memory_text IF NOT EXISTS FOR (m:Memory) ON EACH [m.content] "
        "OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}",
        "CREATE VECTOR INDEX kyc_memory_meaning IF NOT EXISTS FOR (m:Memory) ON m.kyc_embedding "
        "OPTIONS {indexConfig: {`vector.dimensions`: 384, `vector.similarity_function`: 'cosine'}}",
        "MATCH (m:Memory) WHERE m.kyc_source IS NOT NULL AND m.kyc_embedding IS NULL SET m.kyc_unembedded = true",
    ],
    [
        *(
            f"CREATE CONSTRAINT kyc_{label.lower()}_id IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE"
            for label in ("KycImport", "CountryRisk")
        ),
        "CREATE INDEX kyc_memory_awaiting IF NOT EXISTS FOR (m:Memory) ON (m.kyc_awaited)",
    ],
    [
        *(
            f"CREATE CONSTRAINT kyc_{label.lower()}_id IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE"
            for label in ("KycAlert", "KycModel", "KycOutcome", "KycImportedAlert")
        ),
    ],
    [
        *(
            f"CREATE CONSTRAINT kyc_{label.lower()}_id IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE"
            for label in ("KycDocument", "KycPassage", "KycMention")
        ),
        "CREATE INDEX kyc_document_unlinked IF NOT EXISTS FOR (d:KycDocument) ON (d.is_unlinked)",
        "CREATE INDEX kyc_passage_document IF NOT EXISTS FOR (p:KycPassage) ON (p.document)",
        "CREATE INDEX kyc_passage_waiting IF NOT EXISTS FOR (p:KycPassage) ON (p.kyc_unembedded)",
        "CREATE INDEX kyc_mention_document IF NOT EXISTS FOR (m:KycMention) ON (m.document)",
        "CREATE INDEX kyc_mention_key IF NOT EXISTS FOR (m:KycMention) ON (m.key)",
        "CREATE INDEX kyc_memory_mention IF NOT EXISTS FOR (m:Memory) ON (m.kyc_mention)",
        "CREATE FULLTEXT INDEX kyc_passage_text IF NOT EXISTS FOR (p:KycPassage) ON EACH [p.text, p.document] "
        "OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}",
        "CREATE VECTOR INDEX kyc_passage_meaning IF NOT EXISTS FOR (p:KycPassage) ON p.kyc_embedding "
        "OPTIONS {indexConfig: {`vector.dimensions`: 384, `vector.similarity_function`: 'cosine'}}",
    ],
]

_WORK = " + ".join(f"COUNT {{ (:{label}) }}" for label in WORK_LABELS)
_DOCUMENTS = " + ".join(f"COUNT {{ (:{label}) }}" for label in DOCUMENT_LABELS)
READ_STATE = f"""
OPTIONAL MATCH (s:KycState {{id: 'state'}})
RETURN properties(s) AS state,
       COUNT {{ () }} - COUNT {{ (:KycState) }} - COUNT {{ (:KycList) }} - COUNT {{ (:KycListPart) }}
         - COUNT {{ (:KycImport) }} - COUNT {{ (:KycAlert) }} - COUNT {{ (:KycModel) }}
         - COUNT {{ (:KycImportedAlert) }} - COUNT {{ (:KycOutcome) }} - ({_DOCUMENTS}) AS nodes,
       COUNT {{ (:KycDocument) }} AS documents, {_DOCUMENTS} AS document_nodes,
       COUNT {{ (:Transaction) }} AS transactions, COUNT {{ (:Account) }} AS accounts,
       {_WORK} AS work,
       COUNT {{ ()-[:OWNS]->() }} AS owned_accounts
"""

WRITE_STATE = """
MERGE (s:KycState {id: 'state'})
SET s += $changes, s.revision = randomUUID()
"""

# Each is one statement, since colleagues may load other files at the same time.
_NEW_REVISION = """
SET s.kyc_lock = true REMOVE s.kyc_lock
WITH s, coalesce(s.revision, '') AS before
SET s.revision = randomUUID()"""
BEGIN_LOAD = f"""
MERGE (s:KycState {{id: 'state'}}){_NEW_REVISION}
SET s.contents = $contents, s.loads_begun = coalesce(s.loads_begun, 0) + 1,
    s.unfinished = [other IN coalesce(s.unfinished, []) WHERE other <> $load] + $load
RETURN before, s.revision AS after
"""
END_LOADS = f"""
MATCH (s:KycState {{id: 'state'}}){_NEW_REVISION}
SET s.unfinished = [load IN s.unfinished WHERE NOT load IN $loads]
RETURN before, s.revision AS after
"""
_FILE_LOAD = re.compile(r"(.+) #([0-9a-f]{16})", re.DOTALL)


class Load(NamedTuple):
    """An entry of `State.unfinished`. A file is known by its content: each month's may have the same name."""

    title: str
    digest: str | None = None  # none for the synthetic bank, and for files that an earlier release began

    @classmethod
    def parse(cls, stored: str) -> "Load":
        match = _FILE_LOAD.fullmatch(stored)
        return cls(match[1], match[2]) if match else cls(stored)

    def __str__(self) -> str:
        return f"{self.title} #{self.digest}" if self.digest else self.title


class State(BaseModel):
    format: int = 0
    revision: str = ""  # changes whenever the product changes the data
    contents: Literal["generated", "imported"] | None = None
    unfinished: list[str] = []  # loads that began and haven't ended, each a `Load`
    loads_begun: int = 0
    seed: int | None = None
    customers: int | None = None
    generated_nodes: int = 0
    card_key: str | None = None  # a digest of the key with which card numbers were hashed
    edited: bool = False  # by `write_cypher`
    nodes: int = 0
    work: int = 0  # memories, cases and verdicts on hits
    documents: int = 0
    document_nodes: int = 0  # with their passages and mentions, and searches of the media. None is among `nodes`
    transactions: int = 0
    accounts: int = 0
    owned_accounts: int = 0
    four_eyes: bool = False  # closing an alert or a case takes a second person

    @property
    def party_counts(self) -> tuple[int, int]:
        """Counts that a load of payments leaves as they are."""
        return self.nodes - self.work - self.transactions - self.accounts, self.owned_accounts

    @property
    def empty(self) -> bool:
        return self.nodes == 0

    @property
    def gaps(self) -> list[str]:
        """What every output made from this graph must say."""
        if not self.unfinished:
            return []
        loads = listing(Load.parse(load).title for load in self.unfinished)
        return [f"The data is partial: the load of {loads} is incomplete. Run it again to finish."]

    @property
    def half_generated(self) -> bool:
        return self.contents == "generated" and bool(self.unfinished)

    @property
    def only_generated(self) -> bool:
        """Whether the data is all synthetic, and so safe to send to a model that nobody chose."""
        if self.edited or self.documents:
            return False
        return self.contents == "generated" and self.nodes - self.work == self.generated_nodes


def read_state(graph: Graph) -> State:
    """The graph's state. A graph of ours in an older format is migrated; someone else's is left untouched."""
    with graph.recording():  # bookkeeping is no part of a tool's evidence
        row = graph.read(READ_STATE)[0]
        state = State(**(row.pop("state") or {}), **row)
        if state.format > len(MIGRATIONS):
            raise DatabaseError("This graph was written by a newer kyc-agent. Upgrade to open it.")
        return _migrate(graph, state) if state.format else state


def prepare(graph: Graph) -> State:
    """Make the graph ready for the product to write to."""
    with graph.recording():
        return _migrate(graph, read_state(graph))


def update_state(graph: Graph, **changes: Any) -> None:
    graph.write(WRITE_STATE, changes=changes)


class Revised(NamedTuple):
    before: str
    after: str


def begin_load(graph: Graph, load: str, contents: str) -> Revised:
    return Revised(**graph.write(BEGIN_LOAD, load=load, contents=contents)[0])


def end_loads(graph: Graph, loads: list[str]) -> Revised:
    return Revised(**graph.write(END_LOADS, loads=loads)[0])


def _migrate(graph: Graph, state: State) -> State:
    for number, statements in enumerate(MIGRATIONS[state.format :], state.format + 1):
        for statement in statements:
            graph.write(statement)
        graph.write("CALL db.awaitIndexes(600)")
        update_state(graph, format=number)
    return state.model_copy(update={"format": len(MIGRATIONS)})
