"""Alerts as the graph holds them. They name their subject and have no link to it, so no walk ever meets one."""

from collections.abc import Sequence

from kyc.domain.cases import Case
from kyc.domain.triage.records import AlertRecord, AlertStep
from kyc.errors import Refused
from kyc.graph.connection import Graph, Row, Run

CURRENT = "MATCH (a:KycAlert) WHERE NOT a.is_past RETURN collect(properties(a)) AS alerts"
# Locks are taken in order of id, so that two writers can't wait for each other.
LOCK = """
UNWIND $ids AS id
MERGE (a:KycAlert {id: id})
SET a.kyc_lock = true REMOVE a.kyc_lock
RETURN collect([id, coalesce(a.version, 0)]) AS versions
"""
WRITE = """
UNWIND $rows AS row
MATCH (a:KycAlert {id: row.id})
SET a = row, a.version = row.version + 1, a.kyc_source = 'alert'
"""
SETTLE_CASES = "UNWIND $cases AS row MATCH (c:Case {id: row[0]}) SET c.steps_in_queue = row[1]"
SET_FOUR_EYES = "MERGE (s:KycState {id: 'state'}) SET s.four_eyes = $is_on"


class Overtaken(Refused):
    """Someone else changed an alert between its reading and its writing."""


def current_alerts(graph: Graph) -> list[AlertRecord]:
    return [_record(row) for row in graph.read(CURRENT)[0]["alerts"]]


def _record(row: Row) -> AlertRecord:
    return AlertRecord.model_validate(row | {"steps": [AlertStep.model_validate_json(step) for step in row["steps"]]})


def store_alerts(graph: Graph, records: Sequence[AlertRecord], settled: Sequence[Case] = ()) -> None:
    """All or none, and only over the versions that they were made from."""
    rows = [record.model_dump() | {"steps": [step.model_dump_json() for step in record.steps]} for record in records]

    def write(run: Run) -> None:
        versions = dict(run(LOCK, ids=sorted(record.id for record in records))[0]["versions"])
        for record in records:
            if versions[record.id] != record.version:
                raise Overtaken(f"A colleague has just changed {record.id}, so nothing was done. Look at it again.")
        run(WRITE, rows=rows)
        run(SETTLE_CASES, cases=[(case.id, len(case.steps)) for case in settled])

    graph.transact(write)
    for record in records:
        record.version += 1


def set_four_eyes(graph: Graph, is_on: bool) -> None:
    graph.write(SET_FOUR_EYES, is_on=is_on)
