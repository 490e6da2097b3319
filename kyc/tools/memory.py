"""Adding a memory, and correcting one by adding its successor."""

from typing import Annotated

from pydantic import Field

from kyc.errors import NotFound, Refused
from kyc.graph.connection import Graph, Run
from kyc.graph.entities import entity
from kyc.graph.state import prepare
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.schemas import Block, Key, Result, Subject
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Cue, Id, Many, Refers, Slot
from kyc.tools.core.definition import tool
from kyc.tools.core.supplies import Earlier
from kyc.tools.memories.records import (
    CREATE,
    HOLDS,
    LINKS,
    MAX_CHARACTERS,
    MEMORY,
    NOW,
    Memory,
    Moment,
    link,
    new_record,
    resting_on,
)
from kyc.workspace.actor import Actor

RELATED = 5

# What is already linked is left out by id, which is far quicker than a MERGE from a node with many links.
LINK_ACTIVITY = """
MATCH (m:Memory {id: $id})
CALL (m) {
  MATCH (m)-[:FOR_CUSTOMER]->()-[:OWNS]->(a:Account) WHERE NOT a.id IN $account_ids
  WITH DISTINCT m, a
  CREATE (m)-[:FOR_ACCOUNT]->(a)
}
CALL (m) {
  MATCH (m)-[:FOR_CUSTOMER]->()-[:OWNS]->(:Account)-[:FROM|TO]-(t:Transaction) WHERE NOT t.id IN $transaction_ids
  WITH DISTINCT m, t
  CREATE (m)-[:FOR_TRANSACTION]->(t)
}
"""
STORED = f"""
MATCH (m:Memory {{id: $id}})
WITH m AS new, {MEMORY} AS memory
RETURN memory, COUNT {{ (new)-[:FOR_CUSTOMER]->() }} AS linked_customers,
  COUNT {{ (new)-[:FOR_ACCOUNT]->() }} AS linked_accounts,
  COUNT {{ (new)-[:FOR_TRANSACTION]->() }} AS linked_transactions,
  COLLECT {{ MATCH (new)-[:FOR_CUSTOMER]->(c) RETURN c.id ORDER BY c.id }} AS customer_ids,
  COLLECT {{
    MATCH (new)-[:{LINKS}]->()<-[:{LINKS}]-(m:Memory) WHERE m <> new
    WITH DISTINCT m WHERE {HOLDS}
    WITH m ORDER BY m.created_at DESC LIMIT {RELATED}
    RETURN {MEMORY}
  }} AS related
"""
# The lock makes a second analyst wait, and then see the first one's successor. A constraint stands behind it.
PREDECESSOR = """
MATCH (old:Memory {id: $id})
SET old.kyc_lock = true REMOVE old.kyc_lock
WITH old
RETURN old.content AS content, old.valid_from AS valid_from, coalesce(old.retraction, false) AS retraction,
  old.kyc_verdict AS verdict,
  COLLECT { MATCH (later)-[:SUPERSEDES*]->(old) RETURN later.id ORDER BY later.created_at } AS successors
"""
SUCCEED = """
MATCH (new:Memory {id: $id}), (old:Memory {id: $old})
CREATE (new)-[:SUPERSEDES]->(old)
WITH new, old
MATCH (old)-[r:FOR_CUSTOMER|FOR_ACCOUNT|FOR_TRANSACTION|FOR_ENTITY]->(n)
CREATE (new)-[:$(type(r))]->(n)
"""


class MemoryArguments(Arguments):
    content: Annotated[str, Slot.NOTE] = Field(max_length=MAX_CHARACTERS, pattern=r"\S")
    customer_ids: Annotated[Many[Id], Refers("Customer")] = []
    account_ids: Annotated[Many[Id], Refers("Account")] = []
    transaction_ids: Annotated[Many[Id], Refers("Transaction")] = []
    entity_ids: Annotated[Many[Id], Refers(*ENTITY_LABELS)] = Field([], description="Any others, such as an address")
    link_all_activity: Annotated[
        bool,
        Cue(
            r"\b(?:all|every|each)\b[^.?!]{0,30}?\b(?:accounts?|transactions?|activity)|accounts and transactions", True
        ),
    ] = Field(False, description="Also link every account and transaction of these customers")
    valid_from: Moment | None = Field(None, description="Since when it held in the world")


class StoredMemory(Memory, Result):
    customer_ids: list[str]
    linked_customers: int
    linked_accounts: int
    linked_transactions: int
    related: list[Memory]  # current memories about the same entities, so that a contradiction is noticed

    def headline(self) -> str:
        if self.retraction:
            return f"Retracted {self.supersedes}; the record of that is {self.id}."
        whom = f" ({listing(self.customer_ids, 5)})" if self.customer_ids else ""
        replacing = f" in place of {self.supersedes}" if self.supersedes else ""
        return (
            f"Stored memory {self.id}{replacing}, linked to "
            f"{count(self.linked_customers, 'customer')}{whom}, {count(self.linked_accounts, 'account')} and "
            f"{count(self.linked_transactions, 'transaction')}."
        )

    def details(self) -> list[str]:
        return [memory.sentence() for memory in (self, *self.related)]

    def alarms(self) -> list[str]:
        return [self.headline()]

    def view(self) -> list[Block]:
        blocks: list[Block] = [self.tree()]
        if self.related:
            blocks.append("Also on file; if one no longer holds, use /correct_memory:")
            blocks += [memory.tree() for memory in self.related]
        return blocks

    def subjects(self) -> list[Subject]:
        return [Subject(id=self.id, label="Memory")]


def read_stored(run: Run, id: str) -> StoredMemory:
    row = run(STORED, id=id, **NOW)[0]
    return StoredMemory.model_validate(row.pop("memory") | row)


@tool(
    "Write a summary of this investigation and store it as a memory linked to all their accounts and transactions",
    "Remember that CUST_00001 explained the cash as a car sale",
    "Save a note on this customer: source of funds verified",
    "Make a note that the account belongs to her brother",
    "Store these findings",
    "Record a memory about him",
    "Summarise what we found and save it",
    "Add a note to the file of CUST_00001",
    "Keep this in memory for later",
    writes="memory",
)
def create_memory(
    arguments: MemoryArguments, graph: Graph, actor: Actor, earlier: Earlier, embedder: LazyEmbedder
) -> StoredMemory:
    """Store a note or summary in the graph, linked to customers, accounts and transactions."""
    given = {
        "Customer": arguments.customer_ids,
        "Account": arguments.account_ids,
        "Transaction": arguments.transaction_ids,
    }
    for id in arguments.entity_ids:
        subject = entity(graph, id)
        given[subject.label] = [*given.get(subject.label, []), subject.id]
    about: set[Key] = set()
    for label, ids in given.items():
        about.update(Key(label, id) for id in ids)
    evidence = resting_on(arguments.content, about, earlier.evidence)
    memory = new_record(actor, arguments.content, arguments.valid_from, evidence, embedder)

    def write(run: Run) -> StoredMemory:
        run(CREATE, memory=memory)
        link(run, memory["id"], given)
        if arguments.link_all_activity:
            run(LINK_ACTIVITY, id=memory["id"], account_ids=given["Account"], transaction_ids=given["Transaction"])
        return read_stored(run, memory["id"])

    prepare(graph)
    return graph.transact(write)


class CorrectionArguments(Arguments):
    memory_id: Annotated[Id, Slot.MEMORY]
    reason: Annotated[str, Slot.REASON] = Field(max_length=2000, pattern=r"\S")
    content: Annotated[str | None, Slot.NOTE] = Field(
        None, max_length=MAX_CHARACTERS, description="Left out to retract"
    )
    valid_from: Moment | None = Field(None, description="If the world changed: since when. Left out if it was wrong")


@tool(
    "Correct MEM_0001: she sold a boat, because I misheard",
    "Retract MEM_0001 because it was about her namesake",
    "Amend that note: the account is her sister's, because the branch confirmed it",
    writes="memory",
)
def correct_memory(
    arguments: CorrectionArguments, graph: Graph, actor: Actor, earlier: Earlier, embedder: LazyEmbedder
) -> StoredMemory:
    """Replace a memory with a corrected one, or retract it, with a reason. The old one stays on record."""
    old_id = arguments.memory_id.strip().upper()
    content = (arguments.content or "").strip()
    evidence = resting_on(content, set(), earlier.evidence)
    memory = new_record(actor, content, arguments.valid_from, evidence, embedder)
    memory |= {"supersedes": old_id, "reason": arguments.reason, "retraction": not content}

    def write(run: Run) -> StoredMemory:
        found = run(PREDECESSOR, id=old_id)
        if not found:
            raise NotFound(f"There is no memory {old_id!r}.")
        old = found[0]
        if old["successors"]:
            raise Refused(f"{old_id} has been superseded already. Read {old['successors'][-1]}, and correct that.")
        run(CREATE, memory=memory | {"valid_from": memory["valid_from"] or old["valid_from"]})
        run(SUCCEED, id=memory["id"], old=old_id)
        stored = read_stored(run, memory["id"])
        if content and len(content) < len(old["content"]):
            stored.warnings.append(f"This replaces the whole note, which read: “{old['content'][:300]}”")
        if old["verdict"]:
            stored.warnings.append("Its verdict on the document no longer counts. Give it again with /document.")
        return stored

    prepare(graph)
    return graph.transact(write)
