"""Findings kept in the graph. A memory is only ever added."""

import secrets
from datetime import date, datetime
from typing import Annotated

from pydantic import Field

from kyc.errors import NotFound
from kyc.graph.connection import Run
from kyc.graph.state import prepare
from kyc.graph.vocabulary import MEMORY_LINKS
from kyc.schemas import Block, Result, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Cue, Id, Many, Refers, Slot
from kyc.tools.core.context import Context, Writer
from kyc.tools.core.definition import tool

MAX_CHARACTERS = 20_000

CREATE = """
CREATE (m:Memory {id: $id, content: $content, author: $author, written_by: $written_by, created_at: datetime(),
                  valid_from: $valid_from, kyc_source: 'memory'})
RETURN toString(m.created_at) AS created_at
"""
LINK = """
MATCH (m:Memory {{id: $id}})
UNWIND $ids AS id
MATCH (n:{label} {{id: id}})
CREATE (m)-[:{relationship}]->(n)
RETURN count(*) AS linked
"""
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
COUNT_LINKS = """
MATCH (m:Memory {id: $id})
RETURN COUNT { (m)-[:FOR_CUSTOMER]->() } AS linked_customers, COUNT { (m)-[:FOR_ACCOUNT]->() } AS linked_accounts,
       COUNT { (m)-[:FOR_TRANSACTION]->() } AS linked_transactions
"""


class MemoryArguments(Arguments):
    content: Annotated[str, Slot.NOTE] = Field(max_length=MAX_CHARACTERS, pattern=r"\S")
    customer_ids: Annotated[Many[Id], Refers("Customer")] = []
    account_ids: Annotated[Many[Id], Refers("Account")] = []
    transaction_ids: Annotated[Many[Id], Refers("Transaction")] = []
    link_all_activity: Annotated[
        bool, Cue(r"\b(?:all|every|each|their|his|her|its)\b[^.?!]{0,30}?\b(?:accounts?|transactions?|activity)", True)
    ] = Field(False, description="Also link every account and transaction of these customers")
    valid_from: date | datetime | None = Field(None, description="Since when it held in the world")


class StoredMemory(Result):
    id: str
    content: str
    author: str
    written_by: Writer
    created_at: str
    customer_ids: list[str]
    linked_customers: int
    linked_accounts: int
    linked_transactions: int

    def headline(self) -> str:
        whom = f" ({listing(self.customer_ids, 5)})" if self.customer_ids else ""
        return (
            f"Stored memory {self.id}, linked to {count(self.linked_customers, 'customer')}{whom}, "
            f"{count(self.linked_accounts, 'account')} and {count(self.linked_transactions, 'transaction')}."
        )

    def view(self) -> list[Block]:
        writer = {"analyst": "", "model": ", written by the model", "builtin": ", composed from the results"}
        return [Tree(f"{self.id} by {self.author}{writer[self.written_by]}", [self.content])]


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
def create_memory(context: Context, arguments: MemoryArguments) -> StoredMemory:
    """Store a note or summary in the graph, linked to customers, accounts and transactions."""
    id = f"MEM_{secrets.token_hex(6).upper()}"
    given = {
        "Customer": arguments.customer_ids,
        "Account": arguments.account_ids,
        "Transaction": arguments.transaction_ids,
    }
    fields = {"id": id, "content": arguments.content, "author": context.settings.user, "written_by": context.writer}

    def write(run: Run) -> StoredMemory:
        created = run(CREATE, **fields, valid_from=arguments.valid_from and arguments.valid_from.isoformat())[0]
        for label, ids in given.items():
            query = LINK.format(label=label, relationship=MEMORY_LINKS[label])
            if ids and run(query, id=id, ids=ids)[0]["linked"] != len(ids):
                raise NotFound(f"A {label.lower()} was removed while the memory was written, so nothing was stored.")
        if arguments.link_all_activity:
            run(LINK_ACTIVITY, id=id, account_ids=arguments.account_ids, transaction_ids=arguments.transaction_ids)
        links = run(COUNT_LINKS, id=id)[0]
        return StoredMemory.model_validate(fields | created | links | {"customer_ids": arguments.customer_ids})

    prepare(context.graph)
    return context.graph.transact(write)
