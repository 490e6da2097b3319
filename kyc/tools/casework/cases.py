"""A case's life. Each step is a named person's, with a reason; no tool lets a model take one."""

import secrets
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal, get_args

from pydantic import BaseModel

from kyc.errors import NotFound, Refused, UsageError
from kyc.graph.connection import Graph, Row, Run
from kyc.graph.lists import loaded_lists
from kyc.graph.state import prepare
from kyc.schemas import Subject
from kyc.text import fold, listing
from kyc.tools.core.context import Context
from kyc.tools.core.entities import entity, resolve_ids
from kyc.tools.screening.hits import Screener
from kyc.workspace import write_private

Status = Literal["open", "pending review", "closed"]
Outcome = Literal["false positive", "explained", "keep monitoring", "escalate", "SAR recommended"]
SUBJECTS = ("Customer", "Account")

_ACTIVITY = "COUNT { MATCH (s)-[:OWNS*0..1]->(:Account)-[:FROM|TO]-(t) RETURN DISTINCT t }"
CASES = f"""
MATCH (c:Case)-[:CASE_OF]->(s) WHERE $key IS NULL OR $key IN [c.id, s.id]
RETURN c {{.id, .status, .outcome, .steps, .settled_hits, new_activity: c.settled_activity <> {_ACTIVITY},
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
    c.settled_activity = {_ACTIVITY}, c.settled_hits = $hits
"""


class Step(BaseModel):
    status: Status
    outcome: Outcome | None = None
    by: str
    time: str
    reason: str

    def __str__(self) -> str:
        return (
            f"{self.time[:10]} "
            f"{self.status}{f' as {self.outcome}' if self.outcome else ''}, by {self.by}: {self.reason}"
        )


class Case(BaseModel):
    id: str
    subject: Subject
    status: Status
    outcome: Outcome | None
    steps: list[Step]
    new_activity: bool  # since the last step
    settled_hits: list[str]

    @property
    def standing(self) -> str:
        return f"closed as {self.outcome}" if self.outcome else self.status


def _case(row: Row) -> Case:
    steps = [Step.model_validate_json(step) for step in row["steps"]]
    return Case(
        **row | {"steps": steps, "new_activity": bool(row["new_activity"]), "settled_hits": row["settled_hits"] or []}
    )


def cases(graph: Graph, key: str | None = None) -> list[Case]:
    """The latest first: all, or those with this id or about it."""
    return [_case(row["case"]) for row in graph.read(CASES, key=key)]


def active_id(context: Context) -> str | None:
    """The case into which this workspace's results are being gathered."""
    with suppress(FileNotFoundError):
        return (context.workspace.home / "case").read_text(encoding="utf-8") or None
    return None


def activate(context: Context, id: str | None) -> None:
    write_private(context.workspace.home / "case", id or "")


def find_case(context: Context, key: str | None) -> Case:
    """By its id, by its subject's id or name, or else the one being worked on."""
    if not (key := key or active_id(context)):
        raise NotFound("No case is open here. Open one with /case open CUSTOMER, or name one from /case list.")
    found = cases(context.graph, key) or cases(context.graph, key.upper())
    if not found and not key.upper().startswith("CASE_"):
        found = cases(context.graph, resolve_ids(context.graph, [key], SUBJECTS)[0])
    if not found:
        raise NotFound(f"There is no case {key!r}, nor one about it. /case list shows them.")
    return found[0]


def _step(context: Context, status: Status, reason: str, outcome: Outcome | None = None) -> str:
    if not reason.strip():
        raise UsageError("Each step of a case needs a reason.")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return Step(
        status=status, outcome=outcome, by=context.settings.user, time=now, reason=reason[:2000]
    ).model_dump_json()


def open_case(context: Context, key: str, reason: str) -> Case:
    """Open a case on a customer or an account, join the one that is open on them, or reopen one by its id."""
    if key.upper().startswith("CASE_"):
        case = find_case(context, key)
        case = case if case.status == "open" else move_case(context, case, "open", reason)
    else:
        subject = entity(context.graph, resolve_ids(context.graph, [key], SUBJECTS)[0], SUBJECTS)
        if not (live := [case for case in cases(context.graph, subject.id) if case.status != "closed"]):
            prepare(context.graph)
            new = {"id": f"CASE_{secrets.token_hex(4).upper()}", "step": _step(context, "open", reason)}
            context.graph.write(OPEN.format(label=subject.label), subject=subject.id, **new)
        case = (live or cases(context.graph, subject.id))[0]
    activate(context, case.id)
    return case


def move_case(context: Context, case: Case, status: Status, reason: str, outcome: Outcome | None = None) -> Case:
    step = _step(context, status, reason, outcome)
    found = Screener(context.graph).customers([case.subject.id]) if loaded_lists(context.graph) else []

    def write(run: Run) -> None:
        if (now := run(LOCK, id=case.id)[0]["status"]) == status or (now == "closed" and status != "open"):
            raise Refused(f"{case.id} is {now} already.")
        run(
            STEP, id=case.id, status=status, outcome=outcome, step=step, hits=[entry.hit.fingerprint for entry in found]
        )

    context.graph.transact(write)
    if status == "closed" and active_id(context) == case.id:
        activate(context, None)
    return cases(context.graph, case.id)[0]


def split_outcome(words: list[str]) -> tuple[Outcome, list[str]]:
    """The outcome with which the words begin, however it is spelled, and the rest."""
    for outcome in get_args(Outcome):
        for size in (2, 1):
            if fold(" ".join(words[:size])) in (fold(outcome), *["sar"] * (outcome == "SAR recommended")):
                return outcome, words[size:]
    raise UsageError(f"Closing needs an outcome: {listing(get_args(Outcome), last='or')}.")
