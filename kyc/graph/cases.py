"""Cases as the graph holds them: their steps, and the evidence gathered while they were open."""

import json
import secrets
from collections import defaultdict
from typing import Any

from kyc.domain.cases import SUBJECTS, Case, Step, check_move
from kyc.errors import NotFound, Refused
from kyc.graph.connection import Graph, Row, Run
from kyc.graph.entities import find_entity
from kyc.graph.state import prepare
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.schemas import Key
from kyc.text import listing

MAX_ITEM_CHARACTERS = 2_000_000
MAX_SUBJECTS = 500

_ACTIVITY = "COUNT { MATCH (s)-[:OWNS*0..1]->(:Account)-[:FROM|TO]-(t) RETURN DISTINCT t }"
CASES = f"""
MATCH (c:Case)-[:CASE_OF]->(s) WHERE $id IS NULL OR $id IN [c.id, s.id]
RETURN c {{.id, .status, .outcome, .steps, settled_hits: coalesce(c.settled_hits, []),
  settled_sanctions: coalesce(c.settled_sanctions, []),
  is_in_queue: coalesce(c.steps_in_queue = size(c.steps), false),
  new_activity: coalesce(c.settled_activity <> {_ACTIVITY}, false),
  subject: {{id: s.id, name: s.name, label: CASE WHEN s:Customer THEN 'Customer' ELSE 'Account' END}}}} AS case
ORDER BY c.created_at DESC
"""
# Locking the subject keeps two analysts from opening a case on it at once.
OPEN = """
MATCH (s:{label} {{id: $subject}})
SET s.kyc_lock = true REMOVE s.kyc_lock
WITH s WHERE NOT EXISTS {{ (other:Case)-[:CASE_OF]->(s) WHERE other.status <> 'closed' }}
CREATE (:Case {{id: $id, status: 'open', steps: [$step], created_at: datetime(), kyc_source: 'case'}})-[:CASE_OF]->(s)
"""
LOCK = "MATCH (c:Case {id: $id}) SET c.kyc_lock = true REMOVE c.kyc_lock RETURN c.status AS status"
STEP = f"""
MATCH (c:Case {{id: $id}})-[:CASE_OF]->(s)
SET c.status = $status, c.outcome = $outcome, c.steps = c.steps + $step,
    c.settled_activity = {_ACTIVITY}, c.settled_hits = $hits, c.settled_sanctions = $sanctions,
    c.kyc_facts = CASE $status WHEN 'closed' THEN $facts ELSE c.kyc_facts END
"""
ADD_ITEM = """
MATCH (c:Case {id: $case}) WHERE c.status <> 'closed'
CREATE (c)-[:KYC_EVIDENCE]->(:KycEvidence {id: $id, time: datetime(), item: $item, kyc_source: 'case'})
RETURN c.id AS id
"""
FACTS = "MATCH (c:Case {id: $case}) RETURN toStringOrNull(c.kyc_facts) AS facts"
TOUCH = "MATCH (c:Case {{id: $case}}) MATCH (n:{label}) WHERE n.id IN $ids MERGE (c)-[:KYC_TOUCHED]->(n)"
ITEMS = "MATCH (:Case {id: $case})-[:KYC_EVIDENCE]->(e) RETURN e.item AS item ORDER BY e.time, e.id"
NOTES_ON_SUBJECT = """
MATCH (:Case {id: $case})-[:CASE_OF]->()-[:OWNS*0..1]->()<-[:FOR_CUSTOMER|FOR_ACCOUNT]-(m:Memory)
RETURN DISTINCT m.id AS id
"""


def _case(row: Row) -> Case:
    steps = [Step.model_validate_json(step) for step in row["steps"]]
    return Case.model_validate(row | {"steps": steps})


def _cases(graph: Graph, id: str | None) -> list[Case]:
    return [_case(row["case"]) for row in graph.read(CASES, id=id)]


def all_cases(graph: Graph) -> list[Case]:
    """The latest first."""
    return _cases(graph, None)


def cases_on(graph: Graph, subject: Key) -> list[Case]:
    """The latest first."""
    return [case for case in _cases(graph, subject.id) if case.subject.key == subject]


def is_case_id(text: str) -> bool:
    return text.upper().startswith("CASE_")


def find_case(graph: Graph, wanted: str | None) -> Case:
    """By its id, or the latest on the customer or account with this id or name."""
    if not wanted:
        raise NotFound("No case is open here. Open one with /case open CUSTOMER, or name one from /case list.")
    found = _cases(graph, wanted) or _cases(graph, wanted.upper())
    if not found and not is_case_id(wanted):
        found = cases_on(graph, find_entity(graph, wanted, SUBJECTS).key)
    if not found:
        raise NotFound(f"There is no case {wanted!r}, nor one about it. /case list shows them.")
    subjects = sorted({str(case.subject.key) for case in found})
    if len(subjects) > 1:
        raise Refused(f"That id is used more than once. Which do you mean: {listing(subjects, last='or')}?")
    return found[0]


def live_case_on(graph: Graph, subject: Key) -> Case | None:
    return next((case for case in cases_on(graph, subject) if case.status != "closed"), None)


def create_case(graph: Graph, subject: Key, first_step: Step) -> Case:
    """If a colleague has just opened one on the same subject, theirs is returned."""
    prepare(graph)
    new_id = f"CASE_{secrets.token_hex(4).upper()}"
    graph.write(OPEN.format(label=subject.label), subject=subject.id, id=new_id, step=first_step.model_dump_json())
    return live_case_on(graph, subject) or cases_on(graph, subject)[0]


def add_step(graph: Graph, case_id: str, step: Step, hits: list[str], sanctions: list[str], facts: str | None) -> Case:
    """`hits`, `sanctions` and `facts` are what is known of the subject now, so that what comes later can be told."""

    def write(run: Run) -> None:
        check_move(case_id, run(LOCK, id=case_id)[0]["status"], step)
        stored = step.model_dump_json()
        outcome = step.outcome if step.status == "closed" else None  # else it is only proposed
        known = {"hits": hits, "sanctions": sanctions, "facts": facts}
        run(STEP, id=case_id, status=step.status, outcome=outcome, step=stored, **known)

    graph.transact(write)
    return find_case(graph, case_id)


def add_evidence(graph: Graph, case_id: str, item: dict[str, Any]) -> bool:
    """Add a call's evidence to the case, with links to what it touched. False if the case is closed."""
    item = item | {"subjects": item["subjects"][:MAX_SUBJECTS]}
    touched = defaultdict(list)
    for subject in item["subjects"]:
        touched[subject["label"]].append(subject["id"])
    text = _within_size(item)

    def write(run: Run) -> bool:
        if not run(ADD_ITEM, case=case_id, id=f"ITEM_{secrets.token_hex(8)}", item=text):
            return False
        for label in touched.keys() & {*ENTITY_LABELS, "Memory"}:
            run(TOUCH.format(label=label), case=case_id, ids=touched[label])
        return True

    return graph.transact(write)


def _within_size(item: dict[str, Any]) -> str:
    text = json.dumps(item, ensure_ascii=False)
    if len(text) <= MAX_ITEM_CHARACTERS:
        return text
    gist = {name: item["result"].get(name) for name in ("coverage", "total", "truncated", "warnings")}
    gist["left_out"] = "too large to copy"
    return json.dumps(item | {"result": gist}, ensure_ascii=False)


def evidence_of(graph: Graph, case_id: str) -> list[dict[str, Any]]:
    """Numbered afresh, since the items come from several conversations."""
    rows = graph.read(ITEMS, case=case_id)
    return [json.loads(row["item"]) | {"number": number} for number, row in enumerate(rows, 1)]


def facts_at_closing(graph: Graph, case_id: str) -> str | None:
    """Packed. Cases that release 994f6a7 closed have none."""
    facts: str | None = graph.read(FACTS, case=case_id)[0]["facts"]
    return facts


def notes_on_subject(graph: Graph, case_id: str) -> set[str]:
    """The ids of the memories about the case's subject, or about their accounts."""
    return {row["id"] for row in graph.read(NOTES_ON_SUBJECT, case=case_id)}
