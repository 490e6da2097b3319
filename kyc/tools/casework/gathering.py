"""A case's map: the evidence, entities and memories touched while it was open."""

import json
import secrets
from collections import defaultdict
from typing import Any

from kyc.graph.connection import Graph, Run
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.tools.casework.cases import activate, active_id
from kyc.tools.core.context import Context

MAX_ITEM_CHARACTERS = 2_000_000
MAX_SUBJECTS = 500
# These read the map itself, or list the whole bank: gathering them would put strangers into the case.
NOT_GATHERED = ("get_case", "get_schema", "list_alerts", "list_hubs", "search_entities")

ADD_ITEM = """
MATCH (c:Case {id: $case}) WHERE c.status <> 'closed'
CREATE (c)-[:KYC_EVIDENCE]->(:KycEvidence {id: $id, time: datetime(), item: $item, kyc_source: 'case'})
RETURN c.id AS id
"""
TOUCH = "MATCH (c:Case {{id: $case}}) MATCH (n:{label}) WHERE n.id IN $ids MERGE (c)-[:KYC_TOUCHED]->(n)"
ITEMS = "MATCH (:Case {id: $case})-[:KYC_EVIDENCE]->(e) RETURN e.item AS item ORDER BY e.time, e.id"


def gather_into_case(context: Context, item: dict[str, Any]) -> str | None:
    """Add a call's evidence to the case being worked on, and return its id."""
    wanted = item["name"] not in NOT_GATHERED and item["status"] != "refused" and not context.rehearsing
    if not (wanted and (case := active_id(context))):
        return None
    item = item | {"user": context.settings.user, "subjects": item["subjects"][:MAX_SUBJECTS]}
    if len(text := json.dumps(item, ensure_ascii=False)) > MAX_ITEM_CHARACTERS:
        kept = {name: item["result"].get(name) for name in ("coverage", "total", "truncated", "warnings")}
        text = json.dumps(item | {"result": kept | {"left_out": "too large to copy"}}, ensure_ascii=False)
    touched = defaultdict(list)
    for subject in item["subjects"]:
        touched[subject["label"]].append(subject["id"])

    def write(run: Run) -> bool:
        if not run(ADD_ITEM, case=case, id=f"ITEM_{secrets.token_hex(8)}", item=text):
            return False
        for label in touched.keys() & {*ENTITY_LABELS, "Memory"}:
            run(TOUCH.format(label=label), case=case, ids=touched[label])
        return True

    if context.graph.transact(write):
        return case
    activate(context, None)  # a colleague has closed it
    return None


def items_of(graph: Graph, case_id: str) -> list[dict[str, Any]]:
    """Numbered afresh, since they come from several conversations."""
    return [
        json.loads(row["item"]) | {"number": number} for number, row in enumerate(graph.read(ITEMS, case=case_id), 1)
    ]
