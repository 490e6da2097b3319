"""Reading a case: its steps, and all that was gathered into it."""

from typing import Annotated

from pydantic import BaseModel, Field

from kyc.domain.cases import Case
from kyc.graph.cases import evidence_of, find_case
from kyc.graph.connection import Graph
from kyc.graph.vocabulary import main_label
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Id, Slot
from kyc.tools.core.definition import tool
from kyc.tools.memories.records import HOLDS, MEMORY, NOW, Memory
from kyc.workspace.folder import ActiveCase

TOUCHED = """
MATCH (:Case {id: $id})-[:KYC_TOUCHED]->(n) WHERE NOT n:Memory
RETURN n.id AS id, labels(n) AS labels, n.name AS name ORDER BY id
"""
MEMORIES = f"""
MATCH (:Case {{id: $id}})-[:KYC_TOUCHED]->(m:Memory) WHERE {HOLDS}
RETURN {MEMORY} AS memory ORDER BY m.created_at
"""


class CaseArguments(Arguments):
    case_id: Annotated[Id | None, Slot.CASE] = Field(
        None, description="Or its customer's id; the open case if left out"
    )


class Item(BaseModel):
    name: str
    time: str
    status: str
    headline: str


class CaseMap(Result):
    case: Case
    entities: list[Subject]
    evidence: list[Item]
    memories: list[Memory]

    def headline(self) -> str:
        held = [
            count(len(self.entities), "entity", "entities"),
            count(len(self.evidence), "result"),
            count(len(self.memories), "memory", "memories"),
        ]
        return f"{self.case.sentence()} Its map holds {listing(held)}."

    def details(self) -> list[str]:
        id = self.case.id
        sentences = [f"In {id}: {step}." for step in self.case.steps]
        sentences += [f"Gathered into {id} on {item.time[:10]}: {item.headline}" for item in self.evidence]
        sentences += [memory.sentence() for memory in self.memories]
        return sentences + [f"On the map of {id}, {line}." for line in self._entities_by_label()]

    def view(self) -> list[Block]:
        branches = [
            ("Steps", [str(step) for step in self.case.steps]),
            ("Entities", self._entities_by_label()),
            ("Evidence", [f"{item.name}, {item.time[:10]}: {item.headline[:200]}" for item in self.evidence]),
            ("Memories", [f"{memory.byline}: {memory.content[:200]}" for memory in self.memories]),
        ]
        title = f"{self.case.id}: {self.case.about}, {self.case.standing}"
        return [Tree(title, [Tree(name, lines or ["none yet"]) for name, lines in branches])]

    def _entities_by_label(self) -> list[str]:
        by_label: dict[str, list[str]] = {}
        for subject in self.entities:
            by_label.setdefault(subject.label, []).append(subject.title)
        return [f"{label}: {listing(titles, 8)}" for label, titles in by_label.items()]

    def subjects(self) -> list[Subject]:
        return [self.case.subject, *self.entities[:200]]


@tool(
    "What is in the case so far?",
    "Show the case map",
    "What is the status of the case on CUST_00001?",
    "Which entities have we touched in this case?",
    "How was her case closed?",
)
def get_case(arguments: CaseArguments, graph: Graph, active: ActiveCase) -> CaseMap:
    """Show a case: its steps, and the entities, evidence and memories gathered while it was open."""
    case = find_case(graph, arguments.case_id or active.id())
    rows = graph.read(TOUCHED, id=case.id)
    return CaseMap(
        case=case,
        entities=[
            Subject(id=row["id"], label=main_label(row["labels"]), name=row["name"], in_focus=False) for row in rows
        ],
        evidence=[Item(**item) for item in evidence_of(graph, case.id)],
        memories=[Memory(**row["memory"]) for row in graph.read(MEMORIES, id=case.id, **NOW)],
    )
